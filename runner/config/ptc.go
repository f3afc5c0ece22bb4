package config

// Ptc names the PtcRunner projects.
type Ptc struct {
	PtcProjects []string `json:"ptcProjects,omitempty"` // absolute paths of project files
	ReportToken string   `json:"-"`                     // PTC_VIEWER_TOKEN
}
