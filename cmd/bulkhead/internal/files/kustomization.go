package files

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// loader reads kustomizations and the files that they take in, by their real paths.
//
// Kustomize has no switch that keeps it from fetching a URL or running git. So it never sees
// a kustomization as written, but a copy in which every reference is a local path that
// starts with "./", and it can read only the files that were loaded here.
type loader struct {
	settings
	tree     *tree
	excluded exclusions
	// listed has the folder's files that are read by themselves unless they are taken.
	listed, taken  map[string]bool
	kustomizations map[string]*kustomization
	files          map[string]*file
	size           int64
	// sources has the objects that are about operators. An annotation holds the index of each.
	sources []source
	// abandoned says why a rendering was left running.
	abandoned error
}

func newLoader(s settings, t *tree, excluded exclusions) *loader {
	return &loader{
		settings: s, tree: t, excluded: excluded,
		listed: map[string]bool{}, taken: map[string]bool{}, kustomizations: map[string]*kustomization{}, files: map[string]*file{},
	}
}

// kustomization is one folder's, as loaded.
type kustomization struct {
	dir   string
	at    catalog.Position
	text  []byte
	bases []*kustomization
	// copy is what kustomize gets in place of text.
	copy *file
	// files are those that it takes in directly, its own included.
	files []*file
	// unread says what was left out of it.
	unread []finding.Finding
	// err says why kustomize would fail on it.
	err error
	// lacks names a file of values that was left out, and replaces says that it copies values between objects.
	lacks    error
	replaces bool

	isComponent, isBase, hasSchema, loading bool
}

// file is one that kustomize may read.
type file struct {
	path string // real
	name string // as shown
	text []byte // as saved
	// isResource says that it holds objects, and is no patch or data.
	isResource     bool
	aboutOperators bool
	// served is what kustomize gets, and objects is how many documents that has. They are set when first needed.
	served  []byte
	objects int
}

// operatorWords are those of which every file that bears on operators has one, even if it has a slip.
var operatorWords = []string{
	"operators.coreos.com", "olm.operatorframework.io", "Subscription", "CatalogSource", "OperatorGroup", "OperatorPolicy", "sourceNamespace", "clusterServiceVersions",
}

func mentionsOperators(content []byte) bool {
	return slices.ContainsFunc(operatorWords, func(word string) bool { return bytes.Contains(content, []byte(word)) })
}

func (l *loader) load(ctx context.Context, dir string) *kustomization {
	if k := l.kustomizations[dir]; k != nil {
		return k
	}
	k := &kustomization{dir: dir, at: catalog.Position{File: l.tree.show(dir)}, loading: true}
	l.kustomizations[dir] = k
	defer func() { k.loading = false }()
	spec, err := l.parse(k)
	if err != nil {
		// Nothing says what it would have taken in.
		k.err, k.files = err, []*file{{aboutOperators: true}}
		return k
	}
	k.isComponent, k.replaces = spec.Kind == types.ComponentKind, len(spec.Replacements)+len(spec.Vars) > 0
	k.hasSchema = spec.OpenAPI != nil
	l.localize(ctx, k, spec)
	l.localizePlugins(ctx, k, spec)
	modernize(spec)
	k.fail(checkInline(slices.Concat(spec.Generators, spec.Transformers)))
	served, err := json.Marshal(spec)
	k.fail(err)
	k.copy = &file{served: served, objects: 1}
	return k
}

func (l *loader) parse(k *kustomization) (*types.Kustomization, error) {
	names := slices.DeleteFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		_, err := os.Lstat(filepath.Join(k.dir, name))
		return err != nil
	})
	if len(names) != 1 {
		return nil, fmt.Errorf("%s has %d kustomization files, and needs one", k.at.File, len(names))
	}
	k.at.File = l.tree.show(filepath.Join(k.dir, names[0]))
	realPath, info, err := l.tree.resolve(filepath.Join(k.dir, names[0]))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", k.at.File, err)
	}
	own, err := l.read(realPath, info)
	if err == nil {
		k.text, k.files = own.text, []*file{own}
		err = document.Each(own.text, l.streamLimits(), func(document.Document) error { return nil })
	}
	spec := new(types.Kustomization)
	if err == nil {
		err = spec.Unmarshal(own.text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", k.at.File, err)
	}
	spec.FixKustomization()
	return spec, nil
}

func (l *loader) read(realPath string, info fs.FileInfo) (*file, error) {
	limits := l.limits.WithDefaults()
	switch l.size += info.Size(); {
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > limits.ObjectBytes:
		return nil, fmt.Errorf("it is %w of %d bytes", document.ObjectBytes, limits.ObjectBytes)
	case l.size > limits.CatalogBytes:
		return nil, fmt.Errorf("what the kustomizations take in is %w of %d bytes", document.CatalogBytes, limits.CatalogBytes)
	}
	saved, err := os.ReadFile(realPath)
	if err == nil {
		saved, err = io.ReadAll(document.Text(bytes.NewReader(saved)))
	}
	return &file{path: realPath, name: l.tree.show(realPath), text: saved, aboutOperators: mentionsOperators(saved)}, err
}

func (k *kustomization) fail(err error) {
	if k.err == nil {
		k.err = err
	}
}

// position returns the first line that has the text, if any does.
func (k *kustomization) position(written string) catalog.Position {
	return catalog.Position{File: k.at.File, Line: lineOf(k.text, written)}
}

func lineOf(content []byte, written string) int {
	number := 0
	for line := range bytes.Lines(content) {
		if number++; bytes.Contains(line, []byte(written)) && !bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) {
			return number
		}
	}
	return 0
}

// report says that something which may hold or change an operator was left out, unless the kustomization is excluded.
func (l *loader) report(k *kustomization, cause, written, message, next string) {
	if !l.excluded.match(k.at.File, filepath.Join(l.tree.inside(k.dir), filepath.Base(k.at.File))) {
		k.unread = append(k.unread, notRead(cause, k.position(written), message, next))
	}
}

func notRead(cause string, at catalog.Position, message, next string) finding.Finding {
	return finding.Finding{
		Code: finding.NotRead, Severity: resolver.SeverityError, Position: at, Cause: finding.Reference{Kind: cause}, Message: text.Plain(message), Next: next,
	}
}

func shown(reference string) string { return text.Clip(redact.Location(reference), 200) }

// closure returns the kustomization and all that it takes in, each once, the outer ones first.
func (k *kustomization) closure() []*kustomization {
	all, seen := []*kustomization{k}, map[*kustomization]bool{k: true}
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].bases {
			if !seen[base] {
				all, seen[base] = append(all, base), true
			}
		}
	}
	return all
}
