// Package static holds the files that are built into the binary: styles, scripts and the manual.
package static

import (
	"bytes"
	"embed"
	"hash/crc32"
	"io/fs"
	"strconv"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
)

//go:embed app css docs vendor terminal.js *.svg
var files embed.FS

// Asset reads a file. The name app.css stands for all of css/, in the order of their names.
func Asset(name string) ([]byte, error) {
	if name == "app.css" {
		return concat("css/*.css")
	}
	return files.ReadFile(name)
}

func concat(patterns ...string) (all []byte, err error) {
	for _, pattern := range patterns {
		names, err := fs.Glob(files, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			data, err := files.ReadFile(name)
			if err != nil {
				return nil, err
			}
			all = append(all, data...)
		}
	}
	return all, nil
}

// Version changes whenever an asset does, so browsers may keep an address that has it for good.
var Version = sync.OnceValue(func() string {
	all, _ := concat("app/*", "css/*", "vendor/*", "*.js", "*.svg") // embedded files can always be read
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE(all)), 36)
})

// URL gives the address of an asset.
func URL(name string) string { return "/static/" + name + "?v=" + Version() }

// Manual renders a page of the manual as HTML.
func Manual(name string) (string, error) {
	source, err := files.ReadFile("docs/" + name)
	if err != nil {
		return "", err
	}
	var html bytes.Buffer
	err = goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID())).Convert(source, &html)
	return html.String(), err
}
