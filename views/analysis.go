package views

import (
	"fmt"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/analysis"
)

// How much of a result a page shows.
const resultRows, resultCells, cellLength = 500, 5000, 1000

func firstQuery(state *analysis.State) string {
	if len(state.History) > 0 {
		return state.History[0].Query
	}
	return state.Examples[0].Query
}

func copiedRows(frozen *analysis.Copy) string {
	var parts []string
	for _, table := range frozen.Tables {
		parts = append(parts, count(int(table.Rows), strings.ReplaceAll(strings.TrimSuffix(table.Name, "s"), "_", " ")))
	}
	return strings.Join(parts, " · ")
}

func columnNote(column models.CopyColumn) string {
	return strings.TrimSuffix(strings.ToLower(column.Type)+" · "+column.About, " · ")
}

func shownRows(answer *analysis.Answer) [][]models.Value {
	return answer.Rows[:min(len(answer.Rows), resultRows, resultCells/len(answer.Columns))]
}

func answerTally(answer *analysis.Answer, shown int) string {
	tally := fmt.Sprint(count(len(answer.Rows), "row"), " in ", time.Duration(answer.DurationMS)*time.Millisecond)
	if shown < len(answer.Rows) {
		tally += fmt.Sprintf(". The first %d are shown here; the API gives all.", shown)
	}
	return tally
}

func cellClass(value models.Value) string {
	switch value.Kind {
	case models.IntegerValue, models.RealValue:
		return "figure"
	case models.TextValue:
		return "text"
	}
	return "other"
}

// cellText shows a control character as its picture, since a browser would hide or drop it.
func cellText(value models.Value) string {
	switch value.Kind {
	case models.NullValue:
		return "NULL"
	case models.BlobValue:
		return fmt.Sprintf("x'%s' (%s)", clip(fmt.Sprintf("%.33x", value.Data), 64), count(len(value.Data), "byte"))
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return '␀' + r
		}
		return r
	}, clip(value.Data, cellLength))
}
