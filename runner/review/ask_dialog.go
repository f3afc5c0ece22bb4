package review

import (
	"slices"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/agent"
)

const (
	// A reading of the screen counts once it has held this long, since a repaint can mislead.
	steadyAfter = 200 * time.Millisecond
	// A dialog can be drawn this long before the hook that says what it is about reports.
	reportLag = 1500 * time.Millisecond
	// A dialog can come this long after its report, and stay this long after its answer.
	dialogLag = 5 * time.Second
)

// dialogWatch follows the dialog on an agent's screen.
type dialogWatch struct {
	identity   string // empty while there is none
	since      time.Time
	screen     string
	spent      string // the dialog that was answered last
	answeredAt time.Time
}

func (w *dialogWatch) see(dialog *agent.Dialog, screen agent.Screen) {
	now := ""
	if dialog != nil {
		now, w.screen = identity(dialogOf(dialog)), strings.Trim(strings.Join(screen.Rows, "\n"), "\n")
	}
	if now != w.identity {
		if w.identity == w.spent && w.spent != "" {
			w.answeredAt = time.Time{}
		}
		w.identity, w.since = now, time.Now()
	}
}

func (w *dialogWatch) answered() { w.spent, w.answeredAt = w.identity, time.Now() }

// lingers reports whether the dialog on screen may be one that has its answer already.
func (w *dialogWatch) lingers() bool {
	return time.Since(w.answeredAt) < dialogLag && (w.spent == w.identity || w.spent == "")
}

// followDialog keeps the approvals in step with the screen.
func (t *tracker) followDialog() {
	defer t.noteAsking()
	dialog := t.watch.seen.Dialog
	if dialog == nil {
		t.withoutDialog()
		return
	}
	card := t.keysCard()
	if t.belongsToHook(dialog) {
		if card != nil {
			t.withdraw(card, models.ApprovalExpired)
		}
		return
	}
	if time.Since(t.asks.dialog.since) < steadyAfter {
		t.watch.again()
		return
	}
	at := t.announcementOf(dialog)
	if card != nil {
		if t.stillStands(card, dialog, at >= 0) {
			t.refreshCard(card, dialog)
			return
		}
		t.withdraw(card, models.ApprovalElsewhere)
	}
	t.openDialog(dialog, at)
}

func (t *tracker) withoutDialog() {
	gone := time.Since(t.asks.dialog.since)
	overdue := func(asked time.Time) bool { return min(gone, time.Since(asked)) >= dialogLag }
	t.asks.announced = slices.DeleteFunc(t.asks.announced, func(n announcement) bool { return overdue(n.at) })
	for _, a := range t.asks.pending {
		switch {
		case a.Via == models.ViaReview || a.Via == models.ViaHook && t.watch.seen.State == agent.Unknown:
		case (a.Via == models.ViaKeys || a.shown) && gone >= steadyAfter || overdue(a.CreatedAt):
			t.withdraw(a, models.ApprovalElsewhere)
		default:
			t.watch.again()
		}
	}
	if len(t.asks.announced) > 0 {
		t.watch.again()
	}
}

// keysCard gives the approval of the dialog on screen, if that is answered by key. There is never more than one.
func (t *tracker) keysCard() *ask {
	if at := slices.IndexFunc(t.asks.pending, func(a *ask) bool { return a.Via == models.ViaKeys }); at >= 0 {
		return t.asks.pending[at]
	}
	return nil
}

// belongsToHook reports whether a dialog has its card from a hook that waits. One whose dialog it replaced is closed.
func (t *tracker) belongsToHook(dialog *agent.Dialog) bool {
	hooked := slices.DeleteFunc(slices.Clone(t.asks.pending), func(a *ask) bool { return a.Via != models.ViaHook })
	if len(hooked) == 0 || dialog.Kind == agent.OtherDialog {
		return false
	}
	if t.asks.dialog.lingers() && t.asks.dialog.spent != "" {
		t.watch.again()
		return true
	}
	at := bestMatch(dialog, hooked, func(a *ask) *agent.Tool { return a.event.Tool })
	for i, a := range hooked {
		if i == at || len(hooked) == 1 {
			a.shown = true
		} else if at >= 0 && a.shown {
			t.withdraw(a, models.ApprovalElsewhere)
		}
	}
	return true
}

func (t *tracker) announcementOf(dialog *agent.Dialog) int {
	return bestMatch(dialog, t.asks.announced, func(n announcement) *agent.Tool { return n.Tool })
}

// stillStands reports whether the dialog on screen is that of a card. A resize or a spinner can change its words.
func (t *tracker) stillStands(card *ask, dialog *agent.Dialog, announced bool) bool {
	was, now := card.Detail.Dialog, dialogOf(dialog)
	if card.event.Tool == nil {
		return !announced && was.Kind == now.Kind && slices.Equal(was.Options, now.Options)
	}
	return identity(was) == identity(now) || !announced && likeness(dialog, card.event.Tool) > 0
}

func (t *tracker) refreshCard(card *ask, dialog *agent.Dialog) {
	was := card.Detail.Dialog
	if identity(was) != t.asks.dialog.identity || card.event.Tool == nil && was.Screen != t.asks.dialog.screen {
		t.describe(card, dialog)
		t.saveAsk(card)
	}
}

// openDialog makes the card for a dialog, with the announcement at that index if there is one.
func (t *tracker) openDialog(dialog *agent.Dialog, at int) {
	watch := &t.asks.dialog
	if at < 0 {
		if watch.lingers() || dialog.Kind != agent.OtherDialog && time.Since(watch.since) < reportLag {
			t.watch.again()
		} else {
			t.addAsk(report{at: models.Now()}, models.ViaKeys, dialog)
		}
		return
	}
	asked := t.asks.announced[at]
	if watch.lingers() && asked.at.Before(watch.answeredAt) || time.Since(asked.at) < steadyAfter {
		t.watch.again()
		return
	}
	t.asks.announced = slices.Delete(t.asks.announced, at, at+1)
	if dialog.Kind != agent.PermissionDialog {
		asked.report = report{at: asked.at} // the screen tells more of a question or a plan, and has its next step too
	}
	if yes := optionFor(dialog, agent.RoleAllow); asked.allowed && yes.Keys != "" && t.press(yes.Keys) == nil {
		watch.answered()
		t.watch.again()
		return
	}
	t.addAsk(asked.report, models.ViaKeys, dialog)
}

func (t *tracker) press(keys string) error {
	return t.runner.Write(t.ctx, t.runID, runner.Input{Data: []byte(keys)})
}
