package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// renderOverlay fails only if the run cannot go on. A kustomization that cannot be rendered gets a finding.
func (l *loader) renderOverlay(ctx context.Context, k *kustomization) (overlay, error) {
	o := overlay{name: l.tree.show(k.dir), manifests: l.newManifests(), digests: map[objectID][sha256.Size]byte{}}
	var files []*file
	for _, part := range k.closure() {
		o.manifests.Findings, files = append(o.manifests.Findings, part.unread...), append(files, part.files...)
	}
	if err := readAsSaved(ctx, o, files); err != nil {
		return o, err
	}
	if !slices.ContainsFunc(files, func(f *file) bool { return f.aboutOperators }) {
		return o, l.abandoned
	}
	rendered, err := l.render(ctx, k)
	if err == nil {
		err = l.collect(ctx, o, k, files, rendered)
		o.manifests.Findings = slices.DeleteFunc(o.manifests.Findings, func(f finding.Finding) bool {
			i := slices.IndexFunc(files, func(source *file) bool { return source.name == f.Position.File })
			return i >= 0 && l.excluded.match(files[i].name, l.tree.inside(files[i].path))
		})
	}
	if err == nil || l.abandoned != nil {
		return o, l.abandoned
	}
	f := notRead("BrokenKustomization", k.at, "the kustomization cannot be rendered: "+l.describe(err), "correct it, or exclude it")
	f.Action.Raise = catalog.LimitOf(err)
	if k.isComponent && !slices.ContainsFunc(files, func(f *file) bool { return f.aboutOperators && f.isResource }) {
		f.Code, f.Severity, f.Cause.Kind = finding.PassedOver, resolver.SeverityNote, "UnusedComponent"
		f.Message, f.Next = "a component is not checked: no kustomization takes it in", ""
	}
	o.manifests.Findings = append(o.manifests.Findings, f)
	return o, nil
}

// clusterInput matches the objects that are input, but no cluster's manifest: oc-mirror's configuration, and a dump of the cluster's version.
var clusterInput = regexp.MustCompile(`(?ms)^kind: *(ImageSetConfiguration\b|ClusterVersion\b.*^status:)`)

// readAsSaved reads the files that hold such objects. Rendering would leave them out.
func readAsSaved(ctx context.Context, o overlay, files []*file) error {
	for _, f := range files {
		if !f.aboutOperators && clusterInput.Match(f.text) {
			if err := o.manifests.Read(ctx, f.name, bytes.NewReader(f.text)); err != nil && !errors.Is(err, document.ErrTemplate) {
				return err
			}
		}
	}
	return nil
}

// describe shortens an error of kustomize, which repeats itself for each base and names files by their real paths.
func (l *loader) describe(err error) string {
	message := err.Error()
	if i := strings.LastIndex(message, "of path '"); i >= 0 {
		_, message, _ = strings.Cut(message[i:], "': ")
	}
	message = strings.ReplaceAll(message, l.tree.realPath+string(filepath.Separator), strings.TrimPrefix(l.tree.show(l.tree.realPath)+"/", "./"))
	return text.Clip(redact.Message(text.Fold(message)), 400)
}

// mostObjects bounds one rendering. Kustomize takes time in proportion to its square.
func (l *loader) mostObjects() int { return int(max(l.limits.WithDefaults().CatalogBytes>>16, 100)) }

func (l *loader) render(ctx context.Context, k *kustomization) (rendered resmap.ResMap, err error) {
	var lacks error
	var replaces, hasSchema bool
	for _, part := range k.closure() {
		err, lacks = cmp.Or(err, part.err), cmp.Or(lacks, part.lacks)
		replaces, hasSchema = replaces || part.replaces, hasSchema || part.hasSchema
	}
	if replaces { // the missing values may be meant for a Subscription
		err = cmp.Or(err, lacks)
	}
	if err := cmp.Or(l.abandoned, err); err != nil {
		return nil, err
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // the loader has its own
	fsys := l.newFS(k)
	var r struct {
		rendered resmap.ResMap
		err      error
	}
	l.abandoned = watch(ctx, uint64(l.limits.WithDefaults().CatalogBytes)+64<<20, func() {
		defer func() {
			if cause := recover(); cause != nil {
				r.err = fmt.Errorf("kustomize failed: %v", cause)
			}
			if hasSchema { // kustomize keeps it in a global
				openapi.ResetOpenAPI()
			}
		}()
		r.rendered, r.err = krusty.MakeKustomizer(options).Run(fsys, k.dir)
	})
	if l.abandoned != nil {
		return nil, l.abandoned
	}
	return r.rendered, cmp.Or(fsys.err, r.err)
}

// watch waits for work that cannot be interrupted. It gives up if the heap grows past
// the limit, as it does when patches copy an object into itself over and over.
func watch(ctx context.Context, limit uint64, work func()) error {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	start, done, tick := heap[0].Value.Uint64(), make(chan struct{}), time.Tick(20*time.Millisecond)
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-tick:
			if metrics.Read(heap); heap[0].Value.Uint64() > start+limit {
				return fmt.Errorf("the memory that rendering takes is %w of %d bytes", document.CatalogBytes, limit)
			}
		}
	}
}

// loadedFS shows kustomize the files of one rendering. Its other methods find nothing.
type loadedFS struct {
	filesys.FileSystem
	loader  *loader
	dirs    map[string]bool
	files   map[string]*file
	objects int
	// err is the first failure to serve a file. Kustomize would bury it, and try the file as a folder.
	err error
}

func (l *loader) newFS(k *kustomization) *loadedFS {
	fsys := &loadedFS{FileSystem: filesys.MakeFsInMemory(), loader: l, dirs: map[string]bool{}, files: map[string]*file{}}
	parts := k.closure()
	for _, part := range parts {
		for _, f := range part.files {
			fsys.files[f.path] = f
		}
	}
	for _, part := range parts {
		for _, name := range konfig.RecognizedKustomizationFileNames() {
			delete(fsys.files, filepath.Join(part.dir, name))
		}
		fsys.dirs[part.dir], fsys.files[filepath.Join(part.dir, konfig.DefaultKustomizationFileName())] = true, part.copy
	}
	return fsys
}

func (fsys *loadedFS) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if path = filepath.Clean(path); !fsys.dirs[path] {
		return "", "", fs.ErrNotExist
	}
	return filesys.ConfirmedDir(path), "", nil
}

func (fsys *loadedFS) ReadFile(path string) ([]byte, error) {
	l := fsys.loader
	f := fsys.files[filepath.Clean(path)]
	if f == nil {
		return nil, fs.ErrNotExist
	}
	if fsys.err == nil && f.served == nil {
		fsys.err = l.prepare(f)
	}
	if fsys.objects += f.objects; fsys.err == nil && fsys.objects > l.mostObjects() {
		fsys.err = fmt.Errorf("what it takes in is %w of %d objects", document.CatalogBytes, l.mostObjects())
	}
	return f.served, fsys.err
}

// checkLimits refuses text that is too costly to parse. It need not be YAML.
func (l *loader) checkLimits(content []byte) error {
	if err := document.Each(content, l.streamLimits(), func(document.Document) error { return nil }); errors.Is(err, document.ErrTooLarge) {
		return err
	}
	return nil
}

func (s settings) streamLimits() document.Limits {
	l := s.limits.WithDefaults()
	return document.Limits{CatalogBytes: l.CatalogBytes, ObjectBytes: l.ObjectBytes, AliasBytes: l.AliasBytes, Depth: l.Depth}
}
