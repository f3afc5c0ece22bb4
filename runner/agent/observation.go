package agent

// Screen is what the agent's terminal shows.
type Screen struct {
	Title string
	// Status is the payload of the last OSC 7501.
	Status         string
	Rows           []string
	BracketedPaste bool
	// CursorRow and CursorCol count from 0. They tell a suggestion that the
	// agent shows in its input box from a draft.
	CursorRow, CursorCol int
}

// State is what the agent is doing, as far as its screen tells.
type State string

// The states.
const (
	Unknown State = ""
	Working State = "working"
	Ready   State = "ready" // the input box is up, and a prompt can be typed
	Blocked State = "blocked"
)

// Observation is the reading of one Screen. A screen caught in mid-repaint can
// mislead, so act on a reading that has held for a moment.
type Observation struct {
	State State
	// Draft reports that the input box already holds text.
	Draft bool
	// BlankEnd counts the empty rows that end the draft, for an agent whose Enter may break the line.
	BlankEnd int
	// Interrupted reports that the last thing on screen is an interrupt notice.
	Interrupted bool
	// Dialog is set when State is Blocked.
	Dialog *Dialog
}

// DialogKind says what a Dialog asks for.
type DialogKind string

// The kinds of Dialog.
const (
	PermissionDialog DialogKind = "permission"
	QuestionDialog   DialogKind = "question"
	PlanDialog       DialogKind = "plan"
	OtherDialog      DialogKind = "other" // trust, login, a menu
)

// Dialog is a choice that the agent waits on.
type Dialog struct {
	Kind DialogKind
	// Text is the dialog's wording, and stays the same while the cursor moves.
	Text    string
	Options []Option
}

// Role says what choosing an Option means. Most options have none.
type Role string

// The roles.
const (
	RoleAllow        Role = "allow"
	RoleAllowSession Role = "allow-session"
	RoleDeny         Role = "deny"
)

// Option is one entry of a Dialog.
type Option struct {
	Label string
	// Keys chooses the option on the screen that was observed.
	Keys string
	Role Role
}
