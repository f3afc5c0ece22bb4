package main

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"viewport/runner/structure"
)

const shopAnalysis = `{"metadata": {"generated_at": "2026-08-22T15:28:58Z"}, "components": [
	{"component_id": "1", "name": "Cart & <b>checkout</b>", "components": [{"component_id": "1.1", "file_methods": [{"file_path": "web/cart.ts"}]}]},
	{"component_id": "2", "name": "Prices", "file_methods": [{"file_path": "lib/price.ts"}]}],
	"components_relations": [{"src_id": "1.1", "dst_id": "2", "relation": "asks <script>"}]}`

// shopRun has changed web/cart.ts in its first turn.
func shopRun(t *testing.T, env ...string) testRun {
	w := servedWorld(t, env...)
	w.sh("mkdir web lib .codeboarding")
	w.write("web/main.ts", `import "./cart"`)
	w.write("web/cart.ts", "import {price} from '../lib/price'\nimport 'react'\nexport const total = 1\n")
	w.write("lib/price.ts", `export * from "./tax"`)
	w.write("lib/tax.ts", `import "../web/cart"`)
	w.write(".codeboarding/analysis.json", shopAnalysis)
	run := w.scripted()
	run.turn(`edit web/cart.ts 'total = 1' 'total = price'`)
	return run
}

func TestImportsAreAnsweredOnlyInsideAWorkspace(t *testing.T) {
	run := shopRun(t)
	run.write("deep.js", strings.Repeat("!", 1<<20)+"a") // would end the server, if it were parsed there
	for _, query := range []string{"run=" + run.id + "&file=web/cart.ts", "file=" + url.QueryEscape(run.path("web/cart.ts"))} {
		file := decode[structure.File](t, run.ok("GET", "/arch?"+query, nil))
		wantEqual(t, query, fmt.Sprint(file.Layer, file.Forward, file.Reverse, len(file.Chain)), "frontend[lib/price.ts] [lib/tax.ts web/main.ts] 3")
	}
	run.sh("echo 'import \"x\"' > ../beside.ts; ln -s ../beside.ts link.ts; ln -s .. up")
	for _, file := range []string{"../beside.ts", "link.ts", "up/beside.ts", "up/absent.ts", run.path("../beside.ts")} {
		wantRefusal(t, run.call("GET", "/arch?run="+run.id+"&file="+url.QueryEscape(file), nil), 403, "outside_workspace")
	}
	wantRefusal(t, run.call("GET", "/arch?file="+url.QueryEscape(run.path("link.ts")), nil), 403, "outside_workspace")
	wantRefusal(t, run.call("GET", "/arch?run="+run.id+"&file=absent.ts", nil), 404, "no_file")
	wantRefusal(t, run.call("GET", "/arch?file=web/cart.ts", nil), 400, "bad_query")
}

func TestArchitectureIsReadFromItsFile(t *testing.T) {
	run := shopRun(t, "DIFFVIEWER_ARCH_PATH=design.json")
	api := "/api/architecture?run=" + run.id
	wantText(t, run.ok("GET", api, nil), `"mermaid":null`, `"state":"empty"`, "design.json")
	run.write("design.json", shopAnalysis)
	wantText(t, run.ok("GET", api, nil), `"componentCount":2`, `"relationCount":1`, `"touched":["web/cart.ts"]`, "class n0 marked")
	wantText(t, run.ok("GET", "/api/architecture", nil), `"componentCount":2`)
	run.write("design.json", "{")
	wantRefusal(t, run.call("GET", api, nil), 400, "bad_analysis", "design.json", "not valid JSON")
	wantText(t, run.page("/runs/"+run.id+"/architecture").Find(".notice").Text(), "not valid JSON")
	run.sh("rm design.json; cp .codeboarding/analysis.json ../beside.json; ln -s ../beside.json design.json")
	wantRefusal(t, run.call("GET", api, nil), 400, "bad_analysis", "escapes")
}

func TestImportsAndArchitectureInThePage(t *testing.T) {
	run := shopRun(t)
	b := run.browse()
	b.awaitText(".imports summary", "Imports")
	wantEqual(t, "loaded before it is opened", eval[bool](b, `!!document.querySelector(".imports dl")`), false)
	b.click(".imports summary")
	b.awaitText(".imports .reverse", "web/main.ts")
	b.awaitText(".imports .chain", "lib/tax.ts")
	b.shoot("imports")
	b.click(".tab:has([value=architecture])")
	b.awaitText("#architecture .marked", "1 changed")
	b.shoot("architecture-tab")
	b.click(".tab:has([value=changes])")
	b.awaitGone(".graph")
	run.turn(`edit lib/price.ts export ' export'`)
	b.click(".tab:has([value=architecture])")
	b.awaitText("#architecture .marked", "Prices")
	run.turn(`edit lib/price.ts ' export' export`)

	b.visit(run.server().URL() + "/runs/" + run.id + "/architecture")
	b.awaitText(".graph .marked", "1 changed")
	wantEqual(t, "marked", strings.Join(b.texts(".graph .marked .name"), " "), "Cart & <b>checkout</b>")
}
