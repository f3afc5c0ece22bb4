package handlers

import (
	"context"
	"io"
	"net/url"

	"viewport/runner/feed"
	"viewport/runner/retention"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/report"
	"viewport/views"
)

func (s *Server) runSummary(c *fiber.Ctx) error {
	run, err := s.Runner.DB.Run(c.Params("run"))
	if err != nil {
		return err
	}
	summary, err := s.Reports.Summarize(c.UserContext(), run)
	if err != nil {
		return err
	}
	return c.JSON(summary)
}

// reportOf builds the report that a request names. Only redact=0 turns redaction off.
func (s *Server) reportOf(c *fiber.Ctx) (*report.Report, error) {
	return s.Reports.Build(c.UserContext(), c.Params("run"), c.Query("redact") != "0")
}

func (s *Server) runReport(c *fiber.Ctx) error {
	format, contentType, write := c.Query("format", "html"), fiber.MIMETextHTMLCharsetUTF8, (*report.Report).WriteHTML
	switch format {
	case "html":
	case "md":
		contentType, write = "text/markdown; charset=utf-8", (*report.Report).WriteMarkdown
	case "json":
		contentType, write = fiber.MIMEApplicationJSON, (*report.Report).WriteJSON
	default:
		return models.Invalid.Errorf("bad_format", "The format must be html, md or json, not %q.", format)
	}
	built, err := s.reportOf(c)
	if err != nil {
		return err
	}
	offerFile(c, "viewport-"+built.Run.ID+"."+format, contentType)
	c.Set(fiber.HeaderContentSecurityPolicy, report.ContentPolicy+"; frame-ancestors 'none'")
	return write(built, c)
}

func (s *Server) runBundle(c *fiber.Ctx) error {
	built, err := s.reportOf(c)
	if err != nil {
		return err
	}
	c.Attachment("viewport-" + built.Run.ID + ".zip")
	return s.streamFile(c, func(ctx context.Context, w io.Writer) error { return s.Reports.WriteBundle(ctx, w, built) })
}

// summaryPage renders one tab of the summary, for the dialog or as a page.
func (s *Server) summaryPage(c *fiber.Ctx) (err error) {
	shown := views.Summary{Tab: c.Query("tab", "summary")}
	if shown.Run, err = s.Runner.DB.Run(c.Params("run")); err != nil {
		return err
	}
	switch shown.Tab {
	case "summary", "signals":
		shown.Summary, err = s.Reports.Summarize(c.UserContext(), shown.Run)
	case "report":
		if shown.Report, err = s.reportOf(c); err == nil {
			shown.ReportHTML, err = shown.Report.Body()
		}
	case "export":
	default:
		err = models.Invalid.Errorf("bad_tab", "The tab must be summary, signals, report or export, not %q.", shown.Tab)
	}
	if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, views.SummaryBox(shown))
	}
	shell, err := s.shell(url.Values{})
	if err != nil {
		return err
	}
	return render(c, views.SummaryPage(shell, shown))
}

func (s *Server) reportRegions(query url.Values) []region {
	if query.Get("page") != "settings" {
		return nil
	}
	return []region{{id: "retention", on: []feed.Topic{{Kind: retention.Changed}}, view: s.retentionSection}}
}
