package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"viewport/models"
)

func turnWork(b *bench) []work {
	card, diff := &session{}, &firstDiff{bundles: filepath.Join(b.modules, "diff2html", "bundles")}
	return []work{{
		name: "Turn end to card, 50,000 files and as many ignored", fixture: true,
		prepare: func(ctx context.Context, b *bench) error {
			files := errors.Join(b.writeFiles("src", 50_000, 40), b.writeFiles("node_modules", 50_000, 2))
			return errors.Join(files, b.commit(ctx), card.startScripted(ctx, b), second(card.tenFiles(ctx, b)))
		},
		contenders: []contender{
			{name: "Viewport", trial: card.tenFiles},
			{name: "git status", peer: true, trial: func(ctx context.Context, b *bench) (time.Duration, error) {
				return timed(b.command(ctx, "git", "status", "--porcelain"))
			}},
		},
	}, {
		name: "First diff of a 200-file, 20,000-line turn in Chromium", fixture: true, prepare: diff.prepare,
		contenders: []contender{
			{name: "Viewport", needs: []string{"chromium"}, trial: func(ctx context.Context, b *bench) (time.Duration, error) {
				return b.firstFrame(ctx, diff.url, ".l.add")
			}},
			{name: "diff2html", peer: true, needs: []string{"chromium", diff.bundles}, trial: func(ctx context.Context, b *bench) (time.Duration, error) {
				return b.firstFrame(ctx, diff.peerURL, ".d2h-ins")
			}},
		},
	}}
}

func second[T any](_ T, err error) error { return err }

// writeFiles fills a folder of the project with Go files, a hundred to a subfolder.
func (b *bench) writeFiles(folder string, count, lines int) error {
	w := newWriter()
	for i := range count {
		var text strings.Builder
		for line := range lines {
			fmt.Fprintf(&text, "var %s%d = load(%q, %d)\n", w.words(1), line, w.words(2), line%2)
		}
		path := filepath.Join(b.project(), folder, fmt.Sprint("p", i/100), fmt.Sprint("f", i%100, ".go"))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text.String()), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) commit(ctx context.Context) error {
	// Until the files are older than the index, git reads them again at each status.
	return second(output(b.command(ctx, "sh", "-ec", `echo node_modules >.gitignore; git init -q; sleep 2; git add -A
		git -c gc.auto=0 -c user.name=Bench -c user.email=bench@example.com commit -qm init`)))
}

func (s *session) tenFiles(ctx context.Context, _ *bench) (time.Duration, error) {
	turn, took, err := s.turn(ctx, `shell for n in 1 2 3 4 5 6 7 8 9 10; do echo // >>src/p$n/f1.go; done`)
	return took, errors.Join(err, wantFiles(turn, 10))
}

func wantFiles(turn models.Turn, count int) error {
	if turn.FileCount != count {
		return fmt.Errorf("the turn has %d files, not %d", turn.FileCount, count)
	}
	return nil
}

type firstDiff struct {
	session
	bundles, peerURL string
}

// peerPage draws a patch as diff2html's own instructions do, with no highlighting.
const peerPage = `<!doctype html><link rel="stylesheet" href="css/diff2html.min.css"><script src="js/diff2html.min.js"></script>
<div id="diff"></div><script>fetch("patch").then(r => r.text()).then(patch => {
	diff.innerHTML = Diff2Html.html(patch, {drawFileList: false, outputFormat: "side-by-side"}) })</script>`

func (d *firstDiff) prepare(ctx context.Context, b *bench) error {
	if err := errors.Join(b.writeFiles("src", 200, 100), b.commit(ctx), d.startScripted(ctx, b)); err != nil {
		return err
	}
	turn, _, err := d.turn(ctx, `shell for f in src/*/*; do sed 's/, 1)$/, 2)/' $f >../f; mv ../f $f; done`)
	if err = errors.Join(err, wantFiles(turn, 200)); err != nil {
		return err
	}
	body, err := d.api.Open(ctx, http.MethodGet, fmt.Sprint("/api/turns/", turn.ID, "/patch"), nil)
	if err != nil {
		return err
	}
	defer body.Close()
	patch, err := io.ReadAll(body)
	pages := http.NewServeMux()
	pages.Handle("/", http.FileServer(http.Dir(d.bundles)))
	pages.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, peerPage) })
	pages.HandleFunc("/patch", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(patch) })
	peer := httptest.NewServer(pages)
	d.peerURL, b.cleanups = peer.URL, append(b.cleanups, peer.Close)
	return err
}

// firstFrame times a page in a new browser, from navigation until a frame with the selector in it has been drawn.
func (b *bench) firstFrame(ctx context.Context, url, selector string) (time.Duration, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1440, 900), chromedp.Env("HOME="+b.dir),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	defer closeBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	if err := chromedp.Do(ctx, chromedp.Sleep(2*time.Second)); err != nil { // the browser's own start-up is not the page's
		return 0, err
	}
	watch := fmt.Sprintf(`window.drawn = new Promise(done => { const look = () => document.querySelector(%q)
		? setTimeout(() => done(performance.now())) : requestAnimationFrame(look); requestAnimationFrame(look) })`, selector)
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watch})
	if err = errors.Join(err, chromedp.Do(ctx, chromedp.Navigate(url))); err != nil {
		return 0, err
	}
	ms, err := chromedp.Run(ctx, chromedp.Evaluate[float64]("drawn", chromedp.EvalAwaitPromise))
	return time.Duration(ms * float64(time.Millisecond)), err
}
