package ptc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"viewport/models"
	"viewport/runner/config"
)

const maxDocument = 1 << 20

// Project is a PtcRunner project file, as it is now. Its paths are absolute.
type Project struct {
	Path     string          `json:"path"`
	Problem  models.Optional `json:"problem"` // why the file cannot be used, or its traces not followed
	Manifest models.Optional `json:"manifest"`
	Traces   models.Optional `json:"traces"` // the folder, whether or not it is there yet
	EnvFile  models.Optional `json:"envFile"`
	Missions []string        `json:"missions"`

	Records    bool `json:"trace"`
	Inspection bool `json:"inspection"`
	Viewer
}

// Viewer is the block of a project file that is meant for its viewer.
type Viewer struct {
	Port    int  `json:"port"`
	Open    bool `json:"open"`
	Repl    bool `json:"repl"`
	Private bool `json:"private"`
}

type reference struct {
	Path string `json:"path"`
}

type projectFile struct {
	Schema      string    `json:"$schema"`
	Kind        string    `json:"kind"`
	Version     int       `json:"version"`
	Application reference `json:"application"`
	Host        *struct {
		reference
		EnvFile *reference `json:"env_file"`
	} `json:"host"`
	Artifacts *struct {
		Root                                string
		Trace, Inspection, Result, Envelope bool
	} `json:"artifacts"`
	Viewer Viewer `json:"viewer"`
}

// Load reads a project file.
func Load(path string) (*Project, error) {
	project, err := load(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, models.Invalid.Errorf("bad_project", "%s cannot be used as a PtcRunner project: %v.", path, err)
	}
	return project, nil
}

func load(path string) (*Project, error) {
	path, err := config.ExpandHome(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	data, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	var file projectFile
	// The kind is looked at first, since any other JSON file fails on its first key.
	if json.Unmarshal(data, &file) == nil && (file.Kind != "ptc-project" || file.Version != 1) {
		return nil, errors.New(`it must have "kind": "ptc-project" and "version": 1`)
	}
	if err := config.DecodeJSON(data, &file); err != nil {
		return nil, err
	}
	return file.project(folder, filepath.Base(path))
}

func (f *projectFile) project(folder, name string) (*Project, error) {
	var err error
	resolve := func(key, path string) string {
		if !filepath.IsLocal(path) || slices.Contains(strings.Split(path, "/"), "..") {
			err = cmp.Or(err, fmt.Errorf("%s must be a relative path without .., not %q", key, path))
		}
		return filepath.Join(folder, path)
	}
	p := &Project{Path: filepath.Join(folder, name), Viewer: f.Viewer}
	p.Manifest = models.Optional(resolve("application.path", f.Application.Path))
	if f.Host != nil {
		if resolve("host.path", f.Host.Path); f.Host.EnvFile != nil {
			p.EnvFile = models.Optional(resolve("host.env_file.path", f.Host.EnvFile.Path))
		}
	}
	if f.Artifacts != nil {
		p.Traces = models.Optional(filepath.Join(resolve("artifacts.root", f.Artifacts.Root), "traces"))
		p.Records, p.Inspection = f.Artifacts.Trace, f.Artifacts.Inspection
	}
	switch {
	case err != nil:
		return nil, err
	case p.Inspection && !p.Records:
		return nil, errors.New("artifacts.inspection needs artifacts.trace")
	case p.Port < 0 || p.Port > 65535:
		return nil, fmt.Errorf("viewer.port must be from 0 to 65535, not %d", p.Port)
	}
	p.Missions = missionsOf(string(p.Manifest))
	return p, nil
}

// missionsOf lists the missions that a manifest declares. What is wrong with a manifest is for ptc to say.
func missionsOf(manifest string) []string {
	var declared struct {
		Missions map[string]json.RawMessage `json:"missions"`
	}
	if data, err := readDocument(manifest); err == nil {
		_ = json.Unmarshal(data, &declared)
	}
	return append([]string{}, slices.Sorted(maps.Keys(declared.Missions))...)
}

// Name is the project file's name without its usual ending, or else its folder's.
func (p *Project) Name() string {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(p.Path), ".json"), "ptc-project")
	return cmp.Or(strings.TrimRight(name, ".-"), filepath.Base(filepath.Dir(p.Path)))
}

// Withheld says why the project's private inspection data may not be shown, and is empty if it may.
func (p *Project) Withheld() string {
	switch {
	case p.Problem != "":
		return string(p.Problem)
	case !p.Inspection:
		return "The project records no private inspection data. Set artifacts.inspection and viewer.private in its file, and run it again."
	case !p.Private:
		return "The project keeps its inspection data private. Set viewer.private in its file to see it here."
	}
	return ""
}

func readDocument(path string) ([]byte, error) {
	file, info, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > maxDocument {
		return nil, fmt.Errorf("it is larger than %d MB", maxDocument>>20)
	}
	return io.ReadAll(io.LimitReader(file, maxDocument))
}

// openRegular opens a file, and neither waits on a pipe nor reads a device that has its name.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}
