package handlers

import (
	"io/fs"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"viewport/static"
)

// manualPages renders every page of the manual, by file name.
func manualPages(t *testing.T) map[string]*goquery.Document {
	t.Helper()
	files, err := fs.Glob(os.DirFS("../static/docs"), "*.md")
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]*goquery.Document{}
	for _, file := range files {
		html, err := static.Manual(file)
		if err != nil {
			t.Fatal(err)
		}
		if pages[file], err = goquery.NewDocumentFromReader(strings.NewReader(html)); err != nil {
			t.Fatal(err)
		}
	}
	return pages
}

func TestAPIPageMatchesRoutes(t *testing.T) {
	parameter := regexp.MustCompile(`:\w+`)
	// The phone listener adds this one itself.
	served := []string{"POST /pair"}
	for _, route := range Routes() {
		served = append(served, parameter.ReplaceAllString(route, ":"))
	}
	var documented []string
	for _, code := range manualPages(t)["api.md"].Find("td:first-child code").EachIter() {
		if strings.Contains(code.Text(), " /") {
			documented = append(documented, parameter.ReplaceAllString(code.Text(), ":"))
		}
	}
	for _, route := range served {
		if strings.Contains(route, " /api/") && !slices.Contains(documented, route) {
			t.Errorf("api.md has no row for %s", route)
		}
	}
	for _, route := range documented {
		if !slices.Contains(served, route) {
			t.Errorf("api.md has a row for %s, which is not served", route)
		}
	}
}

func TestManualLinksResolve(t *testing.T) {
	pages := manualPages(t)
	for name, page := range pages {
		for _, link := range page.Find("a").EachIter() {
			to, err := (&url.URL{Path: "/help/" + name}).Parse(link.AttrOr("href", ""))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			file, inManual := strings.CutPrefix(to.Path, "/help/")
			if to.Host != "" || !inManual {
				continue
			}
			if target := pages[file]; target == nil {
				t.Errorf("%s links to %s, which is no page", name, file)
			} else if to.Fragment != "" && target.Find(`[id="`+to.Fragment+`"]`).Length() == 0 {
				t.Errorf("%s links to #%s, which is no heading of %s", name, to.Fragment, file)
			}
		}
	}
}

func TestIndexListsEveryPage(t *testing.T) {
	pages := manualPages(t)
	for name := range pages {
		if name != "README.md" && pages["README.md"].Find(`td a[href="`+name+`"]`).Length() == 0 {
			t.Errorf("README.md does not list %s", name)
		}
	}
}
