package doctor

import (
	"viewport/runner/install"
	"viewport/runner/install/target"
)

// checkInstalledHooks checks the hooks that `viewport install` has put in the agents' own settings.
// Env is the login environment, which says where those settings are.
func (e Exam) checkInstalledHooks(env []string) (findings []Finding) {
	for _, name := range target.All() {
		var installed, current bool
		edits, err := target.Edits(name, e.Executable, env)
		if err == nil {
			installed, current, err = install.Check(edits)
		}
		subject, again := name+" hooks", "`viewport install "+name+"`."
		switch {
		case err != nil:
			findings = append(findings, Finding{Fault, subject, err.Error(), "Mend that by hand. To install them, then run " + again})
		case current:
			findings = append(findings, Finding{OK, subject, "installed", ""})
		case installed:
			findings = append(findings, Finding{Fault, subject, "incomplete, out of date, or calling another copy of Viewport", "Run " + again})
		}
	}
	if findings == nil {
		return []Finding{{Note, "hooks", "none installed", "`viewport install AGENT` shows an agent here from any terminal."}}
	}
	return findings
}
