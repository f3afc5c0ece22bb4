package imports

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os/exec"
	"runtime/debug"
	"time"
)

const (
	parseTimeout = 30 * time.Second
	parseStack   = 64 << 20
)

type (
	scriptText   struct{ Name, Text string }
	parsedScript struct {
		Specifiers []string
		Problem    string
	}
)

// ServeParser is the whole of the process that Analyzer.Parser names.
func ServeParser(in io.Reader, out io.Writer) error {
	debug.SetMaxStack(parseStack)
	var texts []scriptText
	if err := gob.NewDecoder(in).Decode(&texts); err != nil {
		return err
	}
	return gob.NewEncoder(out).Encode(scanScripts(texts))
}

// parseScripts fills in the files' sources. If they bring the parser down, it halves them until it has found the one that does.
func parseScripts(command []string, files []unparsed) {
	texts := make([]scriptText, len(files))
	for i, file := range files {
		texts[i] = scriptText{file.name, file.text}
	}
	results, err := runParser(command, texts)
	_, crashed := errors.AsType[*exec.ExitError](err)
	if crashed && len(files) > 1 {
		parseScripts(command, files[:len(files)/2])
		parseScripts(command, files[len(files)/2:])
		return
	}
	for i, file := range files {
		switch {
		case crashed:
			file.into.problem = "it is nested too deeply, or takes too long, to be parsed"
		case err != nil:
			*file.into = source{problem: "the parser did not start: " + err.Error()}
		default:
			file.into.problem = results[i].Problem
			for _, specifier := range results[i].Specifiers {
				file.into.references = append(file.into.references, scriptReference(specifier))
			}
		}
	}
}

func runParser(command []string, texts []scriptText) (results []parsedScript, err error) {
	if command == nil {
		return scanScripts(texts), nil
	}
	var in, out bytes.Buffer
	if err := gob.NewEncoder(&in).Encode(texts); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), parseTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout = &in, &out
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	err = gob.NewDecoder(&out).Decode(&results)
	return results, err
}
