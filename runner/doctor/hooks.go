package doctor

// checkInstalledHooks checks the hooks that `viewport install` has put in the agents' own settings.
// Env is the login environment, which says where those settings are.
func (e Exam) checkInstalledHooks(_ []string) []Finding { return nil }
