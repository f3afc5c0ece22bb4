package report

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/yuin/goldmark"
)

// ContentPolicy lets a report's page load and run nothing.
const ContentPolicy = "default-src 'none'; style-src 'unsafe-inline'"

const page = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="` + ContentPolicy + `">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s · Viewport report</title>
<style>
:root { color-scheme: light dark }
body { max-width: 860px; margin: 32px auto; padding: 0 16px; font: 14px/1.55 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 22px }
h2 { margin-top: 32px; padding-bottom: 4px; border-bottom: 1px solid #8884; font-size: 17px }
h3 { font-size: 14px }
code { font: .9em/1.6 ui-monospace, Menlo, Consolas, monospace }
pre { padding: 10px 12px; border: 1px solid #8883; border-radius: 6px; background: #8881; white-space: pre-wrap }
</style>
</head>
<body>
%s</body>
</html>
`

// Body renders the report's Markdown. The renderer drops raw HTML, should any get that far.
func (report *Report) Body() (string, error) {
	var body strings.Builder
	err := goldmark.Convert([]byte(report.Markdown()), &body)
	return body.String(), err
}

// WriteHTML writes the report as a page that needs no other file.
func (report *Report) WriteHTML(w io.Writer) error {
	body, err := report.Body()
	if err == nil {
		_, err = fmt.Fprintf(w, page, html.EscapeString(oneLine(report.Run.Name)), body)
	}
	return err
}
