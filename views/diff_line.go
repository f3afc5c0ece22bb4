package views

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/a-h/templ"

	"viewport/runner/diff"
)

// codeLine is one line of a diff, with the comments under it. It is written by hand because every
// space between its elements would show, and be copied. A stop is a line whose number the Tab key reaches.
func codeLine(file DiffFile, line *diff.Line, class string, place diff.Place, stop bool) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		var html strings.Builder
		fmt.Fprintf(&html, `<div class="l %s" style="--row:%d">`, class, line.Row)
		if file.turn == nil {
			fmt.Fprintf(&html, `<i class="n" data-n="%d"></i>`, place.Line)
		} else {
			tabIndex, version := -1, ""
			if stop {
				tabIndex = 0
			}
			if place.Old {
				version = "old "
			}
			fmt.Fprintf(&html, `<button class="n" data-n="%d" name="pick" value="%s" tabindex="%d" aria-label="Comment on %sline %[1]d"></button>`,
				place.Line, placeName(place), tabIndex, version)
		}
		for _, span := range line.Spans {
			writeSpan(&html, span)
		}
		if remark := lineRemark(file, line); remark != "" {
			fmt.Fprintf(&html, `<i class="remark" data-text="%s"></i>`, remark)
		}
		if _, err := io.WriteString(w, html.String()+"\n"); err != nil {
			return err
		}
		for i := range file.comments {
			if placeOf(&file.comments[i]) == place {
				if err := inlineComment(&file.comments[i], file.Key).Render(ctx, w); err != nil {
					return err
				}
			}
		}
		_, err := io.WriteString(w, "</div>")
		return err
	})
}

func writeSpan(html *strings.Builder, span diff.Span) {
	class := [...]string{diff.Keyword: "k", diff.Literal: "s", diff.Function: "f", diff.Comment: "c", diff.Unseen: "odd"}[span.Class]
	switch text := templ.EscapeString(span.Text); {
	case span.Changed:
		fmt.Fprintf(html, `<mark class="%s">%s</mark>`, class, text)
	case class != "":
		fmt.Fprintf(html, `<span class="%s">%s</span>`, class, text)
	default:
		html.WriteString(text)
	}
}

func lineRemark(file DiffFile, line *diff.Line) string {
	var remarks []string
	if line.Clipped > 0 {
		remarks = append(remarks, fileSize(int64(line.Clipped))+" more on this line, in the patch")
	}
	if line.CRLF {
		remarks = append(remarks, "CRLF")
	}
	side := file.New
	if line.Op == diff.Removed {
		side = file.Old
	}
	if line.Unended && side.Mode != gitSymlink {
		remarks = append(remarks, "no final newline")
	}
	return strings.Join(remarks, ", ")
}
