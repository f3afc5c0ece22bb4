package views

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"net/url"

	"viewport/models"
	"viewport/runner/diff"
)

const gitSymlink = 0o120000

// DiffFile is a changed file, with what a page needs to show it.
type DiffFile struct {
	*models.TurnFile
	turn     *models.Turn     // nil where several turns are added up
	comments []models.Comment // those whose lines it has
	mixed    bool             // it holds an edit made between turns
	id       string
	path     string // its diff's, in a URL
	query    url.Values
}

// FileOfTurn is one of a turn's files.
func FileOfTurn(turn *models.Turn, file *models.TurnFile) DiffFile {
	f := DiffFile{
		TurnFile: file, turn: turn, id: fileID(turn.ID, file.Key), path: turnURL(turn, "/files/"+file.Key), query: url.Values{},
	}
	for _, comment := range turn.Comments {
		if comment.Fits(file) {
			f.comments = append(f.comments, comment)
		}
	}
	return f
}

func fileID(turnID int64, key string) string { return fmt.Sprint("file-", turnID, "-", key) }

// url addresses this version of the file. More is further query parameters, each after an &.
func (f DiffFile) url(rest, more string) string {
	f.query.Set("digest", f.Digest)
	return f.path + rest + "?" + f.query.Encode() + more
}

func (f DiffFile) partURL(within, reveal diff.Range) string {
	return f.url("", fmt.Sprintf("&from=%d&to=%d&show=%d&showTo=%d", within.From, within.To, reveal.From, reveal.To))
}

func (f DiffFile) viewed() bool { return f.turn != nil && f.turn.HasViewed(f.TurnFile) }

func (f DiffFile) hasLines() bool {
	return !f.Binary && !f.Old.Unknown && !f.New.Unknown && f.Old.Size+f.New.Size > 0
}

func (f DiffFile) twoSided() bool { return f.Old.Size > 0 && f.New.Size > 0 }

// ImageType gives the media type of one side, if that is an image.
func (f DiffFile) ImageType(side string) string {
	switch content := f.Side(side); {
	case content.Blob == "" || content.Mode == gitSymlink:
		return ""
	case side == models.OldSide:
		return diff.ImageType(cmp.Or(string(f.OldPath), f.Path))
	}
	return diff.ImageType(f.Path)
}

// Commented lists the lines under which comments go.
func (f DiffFile) Commented() (places []diff.Place) {
	for _, comment := range f.comments {
		places = append(places, placeOf(&comment))
	}
	return places
}

func placeOf(comment *models.Comment) diff.Place {
	return diff.Place{Old: comment.Side == models.OldSide, Line: comment.ToLine}
}

// placeName is how a page names a line.
func placeName(place diff.Place) string {
	if place.Old {
		return fmt.Sprint("o", place.Line)
	}
	return fmt.Sprint("n", place.Line)
}

// commentState changes whenever the file's comments do.
func (f DiffFile) commentState() string {
	state := fnv.New64a()
	for _, comment := range f.comments {
		fmt.Fprintln(state, comment.ID, comment.SentAt == nil)
	}
	return fmt.Sprint(state.Sum64())
}

// kind says in a word or two what sets a file apart from a text file that was edited.
func (f DiffFile) kind() string {
	word := ""
	switch {
	case f.Old.Unknown || f.New.Unknown:
		word = "no diff"
	case f.Old.Mode == gitSymlink || f.New.Mode == gitSymlink:
		word = "link"
	case f.Change == "modified" && f.Old.Blob == f.New.Blob:
		word = "mode only"
	case f.Binary:
		word = "binary"
	case f.modeChanged():
		word = "mode"
	}
	switch {
	case f.Change == "modified":
		return word
	case word == "":
		return f.Change
	}
	return f.Change + ", " + word
}

func (f DiffFile) modeChanged() bool {
	return f.Old.Blob != "" && f.New.Blob != "" && f.Old.Perm != f.New.Perm && f.Old.Mode != gitSymlink && f.New.Mode != gitSymlink
}

// facts says what happened to a file, beside its lines.
func (f DiffFile) facts() (facts []string) {
	say := func(holds bool, fact string) {
		if holds {
			facts = append(facts, fact)
		}
	}
	wasLink, isLink, unread := f.Old.Mode == gitSymlink, f.New.Mode == gitSymlink, f.Old.Unknown || f.New.Unknown
	both := f.Old.Blob != "" && f.New.Blob != ""
	say(unread, "No diff: "+cmp.Or(string(f.Note), "its content was not read")+".")
	say(f.OldPath != "", "Renamed from "+diff.Name(string(f.OldPath))+".")
	say(f.modeChanged(), fmt.Sprintf("Permissions changed from %03o to %03o.", f.Old.Perm, f.New.Perm))
	say(f.Change == "added" && !isLink && f.New.Perm&0o100 != 0, "It is executable.")
	say(both && wasLink && !isLink, "A symbolic link became a file. The removed line is the link's target.")
	say(both && !wasLink && isLink, "A file became a symbolic link. The added line is the link's target.")
	say((wasLink || isLink) && (!both || wasLink == isLink), "A symbolic link. Its target is shown, not what is there.")
	say(both && f.Old.Blob == f.New.Blob, "The content is the same.")
	say(!unread && f.Old.Size+f.New.Size == 0, "The file is empty.")
	if f.Binary && f.Old.Blob != f.New.Blob {
		say(both, "A binary file: "+fileSize(f.Old.Size)+" before, "+fileSize(f.New.Size)+" after.")
		say(!both, "A binary file of "+fileSize(f.Old.Size+f.New.Size)+".")
	}
	return facts
}

func fileSize(bytes int64) string {
	switch {
	case bytes < 10_000:
		return count(int(bytes), "byte")
	case bytes < 1e6:
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
