package handlers

import (
	"cmp"
	"crypto/rand"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/views"
)

const railSize = 50

// shell loads a page's live regions. Live says which they are, here and again when the page's stream connects.
func (s *Server) shell(live url.Values) (shell views.Shell, err error) {
	shell = views.Shell{Viewer: rand.Text(), Regions: map[string]templ.Component{}}
	general := s.Runner.General()
	shell.Regions[views.AppearanceRegion] = views.Appearance{Theme: general.Theme, FontSize: general.FontSize}
	live.Set("viewer", shell.Viewer)
	shell.LiveURL = "/live?" + live.Encode()
	for _, r := range s.regions(live) {
		if shell.Regions[r.id], err = r.view(); err != nil {
			return shell, err
		}
	}
	return shell, nil
}

func (s *Server) title() (templ.Component, error) {
	waiting, err := s.Runner.DB.CountWaiting()
	return views.Title(waiting), err
}

// pollTitle serves hidden tabs, which hold no stream.
func (s *Server) pollTitle(c *fiber.Ctx) error {
	title, err := s.title()
	if err != nil {
		return err
	}
	return render(c, views.TitleElement(title))
}

// rail lists the newest runs, and all active ones however old.
func (s *Server) rail(currentRun string) (views.Rail, error) {
	rail, err := s.railPage(0)
	if err != nil {
		return rail, err
	}
	active, err := s.Runner.DB.ActiveRuns()
	rail.Runs = append(rail.Runs, active...)
	slices.SortStableFunc(rail.Runs, func(a, b models.Run) int { return cmp.Compare(b.Seq, a.Seq) })
	rail.Runs = slices.CompactFunc(rail.Runs, func(a, b models.Run) bool { return a.Seq == b.Seq })
	rail.Current = currentRun
	return rail, err
}

func (s *Server) railPage(cursor int64) (rail views.Rail, err error) {
	rail.Runs, err = s.Runner.DB.Runs(cursor, railSize+1)
	rail.Runs, rail.Older = cutPage(rail.Runs, railSize, func(run models.Run) int64 { return run.Seq })
	return rail, err
}

func (s *Server) olderRuns(c *fiber.Ctx) error {
	page, err := pagingOf(c)
	if err != nil {
		return err
	}
	rail, err := s.railPage(page.cursor)
	if err != nil {
		return err
	}
	rail.Runs = slices.DeleteFunc(rail.Runs, func(run models.Run) bool { return run.Active() })
	return render(c, views.RunGroups(rail))
}

func (s *Server) homePage(c *fiber.Ctx) error {
	shell, err := s.shell(url.Values{})
	if err != nil {
		return err
	}
	return render(c, views.HomePage(shell, s.Launcher.Offer(s.ctx)))
}
