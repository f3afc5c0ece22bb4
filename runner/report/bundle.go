package report

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/klauspost/compress/flate"

	"viewport/models"
	"viewport/runner/evidence"
	"viewport/runner/redact"
)

// patchBytes is roughly how much content is made into a patch at a time.
const patchBytes = 4 << 20

// bundle is a ZIP being written. Its first error stops it.
type bundle struct {
	*Reports
	zip      *zip.Writer
	masks    *redact.Redactor
	manifest evidence.Manifest
	err      error
}

// WriteBundle streams a ZIP of a report and all that lies behind it. It is redacted if the report is.
func (r *Reports) WriteBundle(ctx context.Context, w io.Writer, report *Report) error {
	run := report.Run
	b := &bundle{Reports: r, zip: zip.NewWriter(w), masks: r.redactor(run, report.Redaction.Applied)}
	b.manifest = evidence.Manifest{Format: 1, RunID: run.ID, Omitted: []string{}}
	b.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	b.add("report.html", report.WriteHTML)
	b.add("report.md", report.WriteMarkdown)
	b.add("report.json", report.WriteJSON)
	b.manifest.Files[len(b.manifest.Files)-1].Redactions = report.Redaction.Count // the other forms, and the next two files, repeat it
	b.add("decisions.json", func(w io.Writer) error { return writeJSON(w, report.Decisions) })
	b.add("pins.json", func(w io.Writer) error { return writeJSON(w, report.Pins) })
	// The transcript goes first: it has each secret whole, where the recording may have only fragments.
	b.addText("transcript.txt", redact.Plain, func(w io.Writer) error { return r.WriteTranscript(ctx, w, run) })
	b.add("recording.cast", func(w io.Writer) error {
		reader, last, err := r.runner.Events(run.ID, 0)
		if err != nil {
			return err
		}
		return evidence.WriteCast(w, run, b.masks.Events(reader.Through(ctx, last)))
	})
	for i, turn := range report.Turns {
		b.addPatch(ctx, i+1, turn.ID)
	}
	for _, pin := range report.Pins {
		for _, artifact := range pin.Artifacts {
			b.addArtifact(artifact)
		}
	}
	if _, err := r.db.Run(run.ID); err != nil { // it was deleted meanwhile, so files may have been cut short
		return err
	}
	b.manifest.Redaction = evidence.NewRedaction(report.Redaction.Applied, report.Redaction.Count+b.masks.Total())
	b.add(evidence.ManifestName, func(w io.Writer) error { return writeJSON(w, b.manifest) })
	if b.err != nil {
		return b.err
	}
	return b.zip.Close()
}

func (b *bundle) add(name string, write func(io.Writer) error) {
	if b.err != nil {
		return
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()}
	header.SetMode(0o644)
	digest, masked := evidence.NewDigest(), b.masks.Total()
	entry, err := b.zip.CreateHeader(header)
	if err == nil {
		err = write(io.MultiWriter(entry, digest))
	}
	if err != nil {
		b.err = fmt.Errorf("write %s: %w", name, err)
	}
	file := digest.File(name)
	file.Redactions = b.masks.Total() - masked
	b.manifest.Files = append(b.manifest.Files, file)
}

func (b *bundle) addText(name string, syntax redact.Syntax, write func(io.Writer) error) {
	b.add(name, func(w io.Writer) error { return b.masks.Copy(w, syntax, write) })
}

func (b *bundle) omit(format string, args ...any) {
	b.manifest.Omitted = append(b.manifest.Omitted, b.masks.String(fmt.Sprintf(format, args...)))
}

// addPatch loads its turn afresh, since the paths in a report may be masked. The names sort in the order to apply them in.
func (b *bundle) addPatch(ctx context.Context, place int, turnID int64) {
	turn, err := b.db.Turn(turnID)
	if err != nil {
		b.err = err
		return
	}
	if turn.Unavailable != "" {
		b.omit("%s: %s", turnName(turn), turn.Unavailable)
	}
	files := slices.DeleteFunc(turn.Files, func(file models.TurnFile) bool {
		if !file.Restorable() {
			b.omit("%s: the content of %s was not recorded.", turnName(turn), file.Path)
		}
		return !file.Restorable() || file.OldPath == "" && file.Old.Blob == file.New.Blob && file.Old.Mode == file.New.Mode
	})
	if len(files) == 0 {
		return
	}
	name := fmt.Sprintf("patches/%04d-turn-%d.patch", place, turn.Number)
	if turn.Origin == models.Between {
		name = fmt.Sprintf("patches/%04d-after-turn-%d.patch", place, turn.Number)
	}
	b.addText(name, redact.Patch, func(w io.Writer) error {
		for len(files) > 0 {
			n := 0
			for size := int64(0); n < len(files) && size < patchBytes; n++ {
				size += files[n].Old.Size + files[n].New.Size
			}
			patch, err := b.review.PatchOf(ctx, turn.Workspace, files[:n])
			if err == nil {
				_, err = w.Write(patch)
			}
			if files = files[n:]; err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *bundle) addArtifact(shown models.Artifact) {
	artifact, err := b.db.Artifact(shown.ID)
	var content io.ReadCloser
	if err == nil {
		content, err = b.pins.Open(artifact)
	}
	if err != nil {
		b.omit("%s: %v", artifactPath(shown), err)
		return
	}
	defer content.Close()
	write := func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	}
	if strings.HasPrefix(artifact.Type, "text/") {
		b.addText(artifactPath(shown), redact.Plain, write)
	} else {
		b.add(artifactPath(shown), write)
	}
}

// artifactPath gives an artifact a name that is safe on any system, and under which opening it runs nothing.
func artifactPath(artifact models.Artifact) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, artifact.Name)
	const passive = " .txt .log .json .csv .tsv .patch .diff .yaml .yml .toml .cast .png .jpg .jpeg .gif .webp .bmp .pdf .mp4 .webm .mov .zip .gz .tgz .bin "
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension != "" && strings.Contains(passive, " "+extension+" "):
	case strings.HasPrefix(artifact.Type, "text/"):
		name += ".txt"
	default:
		name += ".bin"
	}
	return fmt.Sprintf("artifacts/%d-%s", artifact.ID, strings.ReplaceAll(name, "..", "_."))
}
