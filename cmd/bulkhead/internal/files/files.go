// Package files reads the objects that a command line names: files, folders and standard
// input. It renders a folder's kustomizations, with no network, plugin or program.
package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/folder"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Reader reads paths for any number of clusters, each path once. Set its fields before
// the first Read; it is then safe for concurrent use.
type Reader struct {
	// Stdin is the content of the path "-".
	Stdin io.Reader
	// Exclude has the patterns, as in a .gitignore, of the files to leave out.
	Exclude []string

	mu       sync.Mutex
	excluded exclusions
	paths    map[string]outcome
}

// Variant is one cluster that the paths describe.
type Variant struct {
	// Name is empty unless a folder's kustomizations are alternatives. It is then the path of one.
	Name    string
	Objects *kube.Objects
}

// alternative is what one path holds for one cluster. A path that has no other leaves it unnamed.
type alternative struct {
	name      string
	manifests []*kube.Manifests
}

type outcome struct {
	alternatives []alternative
	err          error
}

// settings are those of the objects that the files are for.
type settings struct {
	namespace string
	limits    catalog.Limits
}

func (s settings) newManifests() *kube.Manifests {
	return &kube.Manifests{DefaultNamespace: s.namespace, Limits: s.limits}
}

// Read applies the paths in order to copies of base: one for each alternative in any of them,
// or else just one. A path is read with the limits and default namespace of the first base to need it.
func (r *Reader) Read(ctx context.Context, base *kube.Objects, paths ...string) ([]Variant, error) {
	held, err := r.readAll(ctx, settings{base.DefaultNamespace, base.Limits}, paths)
	if err != nil {
		return nil, err
	}
	var variants []Variant
	for _, name := range alternativeNames(held) {
		objects := base.Clone()
		for _, alternatives := range held {
			for _, a := range alternatives {
				if a.name != "" && a.name != name {
					continue
				}
				if err := objects.ApplyManifests(a.manifests...); err != nil {
					return nil, err
				}
			}
		}
		variants = append(variants, Variant{name, objects})
	}
	return variants, nil
}

func alternativeNames(held [][]alternative) (names []string) {
	seen := map[string]bool{"": true}
	for _, alternatives := range held {
		for _, a := range alternatives {
			if !seen[a.name] {
				names, seen[a.name] = append(names, a.name), true
			}
		}
	}
	if names == nil {
		return []string{""}
	}
	return names
}

// Unmatched returns the patterns of Exclude that no file has matched so far.
func (r *Reader) Unmatched() (globs []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.excluded {
		if !e.used {
			globs = append(globs, e.glob)
		}
	}
	return globs
}

func (r *Reader) readAll(ctx context.Context, s settings, paths []string) (held [][]alternative, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paths == nil {
		if r.excluded, err = parseExclusions(r.Exclude); err != nil {
			return nil, err
		}
		r.paths = map[string]outcome{}
	}
	for _, name := range paths {
		o, done := r.paths[name]
		if !done {
			// One cluster's deadline is not the path's fault, but standard input cannot be read again.
			if o.alternatives, o.err = r.readPath(ctx, s, name); ctx.Err() == nil || name == "-" {
				r.paths[name] = o
			}
		}
		if o.err != nil {
			return nil, o.err
		}
		held = append(held, o.alternatives)
	}
	return held, nil
}

func (r *Reader) readPath(ctx context.Context, s settings, name string) ([]alternative, error) {
	m := s.newManifests()
	only := []alternative{{manifests: []*kube.Manifests{m}}}
	if name == "-" {
		// A pipe hides the failure of the program before it, and the other inputs alone might pass.
		stdin := bufio.NewReader(r.Stdin)
		if _, err := stdin.Peek(1); errors.Is(err, io.EOF) {
			return nil, errors.New("standard input is empty: has the command before this one failed?")
		}
		return only, readStream(ctx, m, "standard input", stdin)
	}
	if strings.Contains(name, "://") {
		return nil, errors.New("-f takes a file, a folder or -, not a URL")
	}
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return readFolder(ctx, s, name, r.excluded)
	case r.excluded.match(name):
		return nil, nil
	case err == nil && info.Mode().IsRegular() && info.Size() == 0: // a program with no objects to write leaves one too
		m.Findings = append(m.Findings, finding.Finding{
			Code: finding.PassedOver, Severity: resolver.SeverityNote, Position: catalog.Position{File: name}, Cause: finding.Reference{Kind: "EmptyFile"},
			Message: "the file is empty", Next: "if a dump was to be in it, make that again",
		})
		return only, nil
	case err == nil && folder.IsKustomization(filepath.ToSlash(name)):
		return readKustomization(ctx, s, filepath.Dir(name), r.excluded)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return only, readStream(ctx, m, name, file)
}

// readStream refuses YAML that is about something else, such as the error that a failed dump leaves.
func readStream(ctx context.Context, m *kube.Manifests, name string, stream io.Reader) error {
	err := m.Read(ctx, name, stream)
	if err == nil && m.IsForeign() {
		return fmt.Errorf("no subscriptions in %s, nor any other Kubernetes object: nothing in it has a kind", name)
	}
	return err
}
