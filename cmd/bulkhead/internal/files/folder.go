package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/folder"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// readFolder renders the outermost kustomizations, and reads the files that none takes in.
func readFolder(ctx context.Context, s settings, name string, excluded exclusions) ([]alternative, error) {
	t, err := openTree(name)
	if err != nil {
		return nil, err
	}
	listed, err := folder.List(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	isExcluded := func(inside string) bool { return excluded.match(inside, filepath.Join(name, inside)) }
	l, realPaths := newLoader(s, t, excluded), map[string]string{}
	var dirs []string
	for _, file := range slices.DeleteFunc(listed.Files, isExcluded) {
		realPath, _, _ := t.resolve(filepath.Join(t.realPath, file)) // it was just listed
		realPaths[file], l.listed[realPath] = realPath, true
		if folder.IsKustomization(file) {
			dir, _, _ := t.resolve(filepath.Join(t.realPath, filepath.Dir(file)))
			dirs = append(dirs, dir)
		}
	}
	overlays, rest, err := l.renderOutermost(ctx, slices.Compact(dirs))
	if err != nil {
		return nil, err
	}
	loose := s.newManifests()
	skip := func(inside string) bool {
		return isExcluded(inside) || l.taken[realPaths[inside]] || realPaths[inside] != "" && folder.IsKustomization(inside)
	}
	if err := loose.ReadFolder(ctx, kube.Folder{FS: t, Name: filepath.ToSlash(name), Skip: skip}); err != nil {
		return nil, err
	}
	loose.Findings = append(loose.Findings, rest...)
	return group(t, loose, overlays), nil
}

// readKustomization renders the one in a folder, and reads nothing else there.
func readKustomization(ctx context.Context, s settings, dir string, excluded exclusions) ([]alternative, error) {
	t, err := openTree(dir)
	if err != nil {
		return nil, err
	}
	overlays, rest, err := newLoader(s, t, excluded).renderOutermost(ctx, []string{t.realPath})
	loose := s.newManifests()
	loose.Findings = rest
	return group(t, loose, overlays), err
}

// overlay is what comes of an outermost kustomization.
type overlay struct {
	name      string
	manifests *kube.Manifests
	// digests has one for each object, whatever its kind.
	digests map[objectID][sha256.Size]byte
}

type objectID struct{ group, kind, namespace, name string }

// renderOutermost returns those that have operators, and what there is to say about the others.
func (l *loader) renderOutermost(ctx context.Context, dirs []string) (overlays []overlay, rest []finding.Finding, err error) {
	var all []*kustomization
	for _, dir := range dirs {
		all = append(all, l.load(ctx, dir))
	}
	var others, objects int
	for _, k := range slices.DeleteFunc(all, func(k *kustomization) bool { return k.isBase }) {
		o, err := l.renderOverlay(ctx, k)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", k.at.File, err)
		}
		if objects += o.manifests.Len(); objects > 16*l.mostObjects() {
			return nil, nil, fmt.Errorf("%s: what its kustomizations render is %w of %d objects", l.tree.name, document.CatalogBytes, 16*l.mostObjects())
		}
		if o.manifests.Len() > 0 {
			overlays = append(overlays, o)
		} else if rest = append(rest, o.manifests.Findings...); len(o.manifests.Findings) == 0 {
			others++
		}
	}
	if others > 0 {
		rest = append(rest, finding.Finding{
			Code: finding.PassedOver, Severity: resolver.SeverityNote, Position: catalog.Position{File: l.tree.name}, Cause: finding.Reference{Kind: "OtherKustomizations"},
			Message: "passed over " + text.Count(others, "kustomization") + " with no operators",
		})
	}
	return overlays, rest, ctx.Err()
}

// group makes one cluster of a folder, unless two of its kustomizations define an object differently.
func group(t *tree, loose *kube.Manifests, overlays []overlay) []alternative {
	told := map[place]bool{}
	loose.Findings = untold(loose.Findings, told)
	if !disagree(overlays) {
		whole := alternative{manifests: []*kube.Manifests{loose}}
		for _, o := range overlays {
			o.manifests.Findings = untold(o.manifests.Findings, told)
			whole.manifests = append(whole.manifests, o.manifests)
		}
		return []alternative{whole}
	}
	var all []alternative
	looseName := t.show(t.realPath)
	for _, o := range overlays {
		all = append(all, alternative{o.name, []*kube.Manifests{o.manifests}})
		if o.name == looseName {
			looseName += "/*"
		}
	}
	if loose.Len() == 0 && !slices.ContainsFunc(loose.Findings, func(f finding.Finding) bool { return f.Severity == resolver.SeverityError }) {
		all[0].manifests = append(all[0].manifests, loose) // notes alone make no cluster
		return all
	}
	return append(all, alternative{looseName, []*kube.Manifests{loose}})
}

func disagree(overlays []overlay) bool {
	all := map[objectID][sha256.Size]byte{}
	for _, o := range overlays {
		for id, digest := range o.digests {
			if other, ok := all[id]; ok && other != digest {
				return true
			}
			all[id] = digest
		}
	}
	return kube.Contradict(slice.Map(overlays, func(o overlay) *kube.Manifests { return o.manifests })...)
}

// place identifies a finding about a file, which several kustomizations may take in.
type place struct {
	at      catalog.Position
	subject finding.Subject
	message string
}

func untold(findings []finding.Finding, told map[place]bool) []finding.Finding {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		key := place{f.Position, f.Subject, f.Message}
		repeated := told[key]
		told[key] = true
		return repeated
	})
}
