package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const okTrace = "cmd-1s2egc89edmwmzpw9e2n7de163"

// fakePtc stands in for PtcRunner's command. It takes the documented command lines, and answers with captured output.
const fakePtc = `
printf '%s\n' "$*" >> "$HOME/ptc-calls"
case "$*" in
run\ *)
	[ "$3" != --input ] || cat "app/$4"
	echo "token=$PTC_VIEWER_TOKEN"
	while read -r frame; do
		curl -sf -H "Authorization: Bearer $PTC_VIEWER_TOKEN" -d "$frame" "$PTC_VIEWER_URL/api/live/runs/ID" || exit 9
	done < SAMPLES/ok.live-frames.jsonl
	mkdir -p .ptc/traces .ptc/inspection
	cp SAMPLES/ok.inspection.jsonl .ptc/inspection/ID.inspection.jsonl
	cp SAMPLES/ok.trace.jsonl .ptc/traces/ID.jsonl ;;
"repl --project "*) echo "mission $5 evaluates $7" ;;
"repl --profile run-analysis-v1 --resource traces="*)
	{ ls "${5#traces=}"; env; } >> "$HOME/ptc-calls"
	cat SAMPLES/analysis-repl.jsonl ;;
"repl --profile private-run-analysis-v2 --run ID "*--private-unattended*'"model_exchanges"'*)
	echo '{"type":"evaluation","result":{"status":"ok","value":{"items":[{"capability_id":"capability-4","arguments":{"system":"sealed prompt"},"result":{}}],"next_cursor":"abc"}}}' ;;
*) echo '{"type":"command-error","message":"unknown profile"}'; exit 2 ;;
esac
`

func ptcSample(t *testing.T, name string) string {
	return readFile(t, "../../runner/ptc/testdata/"+name)
}

// writeProject makes the world's repository a PtcRunner project, and gives the path of its file.
func (w *world) writeProject(inspection bool, viewer string) string {
	w.write("app/ptc.json", `{"version":1,"missions":{"default":{},"review":{}}}`)
	w.write("shop.ptc-project.json", fmt.Sprintf(`{"kind":"ptc-project","version":1,"application":{"path":"app/ptc.json"},
		"host":{"path":"host.json","env_file":{"path":".env"}},"artifacts":{"root":".ptc","trace":true,"inspection":%t},"viewer":{%s}}`,
		inspection, viewer))
	return w.path("shop.ptc-project.json")
}

func (w *world) addProject(inspection bool, viewer string) {
	w.ok("POST", "/api/ptc/projects", map[string]string{"path": w.writeProject(inspection, viewer)})
}

// trace writes a trace under a run id of its own, and waits for its run.
func (w *world) trace(id, text string) testRun {
	w.write(".ptc/traces/"+id+".jsonl", strings.ReplaceAll(text, okTrace, id))
	return w.awaitRun(id)
}

func (w *world) awaitRun(id string) testRun {
	w.t.Helper()
	eventually(w.t, "the run "+id, func() bool { return w.call("GET", "/api/runs/"+id, nil).status == 200 })
	return testRun{w, id}
}

func (w *world) installPtc() {
	samples, err := filepath.Abs("../../runner/ptc/testdata")
	must(w.t, err)
	w.program("../bin/ptc", strings.NewReplacer("SAMPLES", "'"+samples+"'", "ID", okTrace).Replace(fakePtc))
}
