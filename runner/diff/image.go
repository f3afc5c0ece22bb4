package diff

import (
	"path"
	"strings"
)

// ImageType gives the media type of a file that browsers show as an image, by its name, and otherwise nothing.
func ImageType(name string) string {
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".png", ".jpeg", ".gif", ".webp", ".avif", ".bmp":
		return "image/" + extension[1:]
	case ".jpg":
		return "image/jpeg"
	case ".ico":
		return "image/x-icon"
	case ".svg":
		return "image/svg+xml"
	}
	return ""
}
