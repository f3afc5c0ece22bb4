package views

import (
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"viewport/models"
)

func TestApprovalCardAwayFromItsRunNamesTheRun(t *testing.T) {
	run := &models.Run{ID: "r1", Name: "Checkout", Agent: "claude", Cwd: "/srv/shop"}
	approval := &models.Approval{ID: 1, Kind: "shell", Detail: models.ApprovalDetail{Command: "make"}}
	var html strings.Builder
	if err := ApprovalCard(run, approval, true).Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	card, err := goquery.NewDocumentFromReader(strings.NewReader(html.String()))
	if err != nil {
		t.Fatal(err)
	}
	if got := card.Find(`a[href="/runs/r1"]`).Text(); got != "Checkout · claude · /srv/shop" {
		t.Errorf("the link to the run reads %q", got)
	}
}
