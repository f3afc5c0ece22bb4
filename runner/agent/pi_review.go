package agent

import (
	"fmt"
	"strings"
	"unicode"
)

// piOfferTitle starts the dialog in which Pi asks about a call in review.
const piOfferTitle = "Viewport review: "

// offer is the Offer of static/plugins/bridge.js.
type offer struct {
	Title string      `json:"title"`
	Texts []offerText `json:"texts"`
}

// offerText is a part of a call that a person may edit.
type offerText struct {
	Title string `json:"title"`
	Text  string `json:"text"` // trimmed, as the editor would give it back
	whole string
}

// piOffer is nil for a call that is not reviewed. Pi itself shows the call, above the dialog.
func piOffer(tool Tool) *offer {
	if !tool.Writes() {
		return nil
	}
	in, texts := piInputOf(tool), []offerText{}
	add := func(title, text string) { texts = append(texts, offerText{title, strings.TrimSpace(text), text}) }
	switch tool.Kind {
	case Shell:
		add("Command", in.Command)
	case Write:
		add("Content", in.Content)
	case Edit:
		for i, edit := range in.Edits {
			add(fmt.Sprintf("New text %d of %d", i+1, len(in.Edits)), edit.NewText)
		}
	}
	subject := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf("%.200s", strings.TrimSpace(tool.Name+" "+in.Path)))
	return &offer{piOfferTitle + subject, texts}
}

// piVerdict turns a choice, and the edited texts of piOffer, into an answer.
func piVerdict(tool Tool, choice string, texts []string) *Answer {
	offered := piOffer(tool)
	switch {
	case choice == "Accept":
		return &Answer{Decision: Allow}
	case choice != "Edit" || offered == nil || len(texts) != len(offered.Texts):
		return &Answer{Decision: Deny}
	}
	var account strings.Builder
	for i, original := range offered.Texts {
		if texts[i] = restoreSpacing(original.whole, texts[i]); texts[i] != original.whole {
			fmt.Fprintf(&account, "\n%s became:\n%s", original.Title, texts[i])
		}
	}
	if account.Len() == 0 {
		return &Answer{Decision: Allow}
	}
	members := object{"content": encode(texts[0])}
	switch edits := piInputOf(tool).Edits; tool.Kind {
	case Shell:
		members = object{"command": encode(texts[0])}
	case Edit:
		for i := range edits {
			edits[i].NewText = texts[i]
		}
		members = object{"edits": encode(edits)}
	}
	input, err := tool.withMembers(members)
	if err != nil {
		return &Answer{Decision: Deny, Reason: err.Error()}
	}
	return &Answer{Decision: Allow, Input: input, Context: account.String()[1:]}
}

// restoreSpacing undoes what Pi's editor does to a text unasked: it trims it, and turns tabs into spaces and CRLF into LF.
func restoreSpacing(original, edited string) string {
	const tab = "    "
	core := strings.TrimSpace(original)
	shown := func(text string) string { return strings.ReplaceAll(toLF(text), "\t", tab) }
	switch {
	case edited == shown(core):
		return original
	case edited == "":
		return ""
	}
	untouched := map[string][]string{}
	for line := range strings.SplitSeq(toLF(core), "\n") {
		untouched[shown(line)] = append(untouched[shown(line)], line)
	}
	lines, indentsByTab := strings.Split(edited, "\n"), strings.Contains("\n"+original, "\n\t")
	for i, line := range lines {
		if same := untouched[line]; len(same) > 0 {
			lines[i], untouched[line] = same[0], same[1:]
		} else if depth := indent(line) / len(tab); indentsByTab {
			lines[i] = strings.Repeat("\t", depth) + line[depth*len(tab):]
		}
	}
	newline := "\n"
	if strings.Contains(original, "\r\n") {
		newline = "\r\n"
	}
	start := strings.Index(original, core)
	return original[:start] + strings.Join(lines, newline) + original[start+len(core):]
}
