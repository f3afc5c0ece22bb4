package views

import (
	"context"
	"io"
	"net/url"

	"github.com/a-h/templ"

	"viewport/models"
	"viewport/runner/gate"
)

type gateKey struct{}

// WithGate lets the cards in a view show how they stand at the commit gate. Without it they link to their own page.
func WithGate(g *gate.Gate, view templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		return view.Render(context.WithValue(ctx, gateKey{}, g), w)
	})
}

func turnGate(turn *models.Turn) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		g, ok := ctx.Value(gateKey{}).(*gate.Gate)
		if !ok {
			return gateLink(turn).Render(ctx, w)
		}
		standing, err := g.Of(turn)
		if standing == nil {
			return err
		}
		return gateStanding(turn, standing).Render(ctx, w)
	})
}

// CoveredFile is a file that approving a turn covers, shown against the last commit.
func CoveredFile(turn *models.Turn, file *models.TurnFile) DiffFile {
	return DiffFile{TurnFile: file, id: cardID(turn, "-covered-"+file.Key), path: turnURL(turn, "/covered/"+file.Key), query: url.Values{}}
}
