package ptc

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"viewport/runner/config"
)

var (
	installName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9._-]{0,127}$`) })
	configDigest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^sha256:[0-9a-f]{64}$`) })
)

// install names a configured model.
type install struct {
	Alias    string `json:"alias"`
	Revision string `json:"installation_revision"`
}

func (i install) valid() bool {
	return installName().MatchString(i.Alias) && installName().MatchString(i.Revision)
}

// snapshot is what run-started attests of an install.
type snapshot struct {
	attested
	Provider string `json:"provider"`
	Hash     string `json:"snapshot_hash"`
}

// attested is the hashed part of a snapshot. Its fields are in the order of their keys, as the hashes need.
type attested struct {
	Acquisition struct {
		Model  string `json:"resolved_model"`
		Source string `json:"source"`
	} `json:"acquisition"`
	AcquisitionHash string      `json:"acquisition_identity_hash"`
	Declaration     declaration `json:"declaration"`
	ConfigDigest    *string     `json:"installation_config_digest,omitempty"`
}

type declaration struct {
	Accepts       []string `json:"accepts_data"`
	Authorization string   `json:"authorization_mode"`
	Config        struct {
		Default     *bool `json:"default"`
		MaxCalls    *int  `json:"max_calls,omitempty"`
		MaxRequest  int   `json:"max_request_bytes"`
		MaxResponse int   `json:"max_response_bytes"`
	} `json:"config"`
	Class    string `json:"data_class"`
	Revision string `json:"installation_revision"`
	Name     string `json:"name"`
	Source   string `json:"source"`
}

// attestedModels gives the model of each install that exactly one valid snapshot names.
func attestedModels(snapshots []json.RawMessage) map[install]string {
	resolved := map[install]string{}
	for _, raw := range snapshots {
		var s snapshot
		if config.DecodeJSON(raw, &s) != nil || !s.valid() {
			continue
		}
		name := install{s.Provider, s.Declaration.Revision}
		if _, twice := resolved[name]; twice {
			s.Acquisition.Model = ""
		}
		resolved[name] = s.Acquisition.Model
	}
	return resolved
}

func (s *snapshot) valid() bool {
	model := s.Acquisition.Model
	return s.Acquisition.Source == "llm" && len(model) >= 1 && len(model) <= 256 &&
		s.Provider == s.Declaration.Name && s.Declaration.valid() &&
		(s.ConfigDigest == nil || configDigest().MatchString(*s.ConfigDigest)) &&
		s.AcquisitionHash == hashOf(s.Acquisition) && s.Hash == hashOf(s.attested)
}

func (d *declaration) valid() bool {
	isCeiling := func(size int) bool { return size >= 1 && size <= 1<<20 }
	classes := []string{"normal", "private_inspection"}
	accepts := slices.Equal(d.Accepts, classes) || len(d.Accepts) == 1 && slices.Contains(classes, d.Accepts[0])
	return d.Source == "llm" && d.Authorization == "none" && accepts && slices.Contains(classes, d.Class) &&
		d.Config.Default != nil && (d.Config.MaxCalls == nil || *d.Config.MaxCalls >= 1) &&
		isCeiling(d.Config.MaxRequest) && isCeiling(d.Config.MaxResponse)
}

func hashOf(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return fmt.Sprintf("%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}
