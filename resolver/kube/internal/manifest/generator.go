package manifest

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/folder"
	"github.com/bulkhead/bulkhead/internal/text"
)

// The plugins of kustomize that make policies of the files that they list.
const (
	policyGeneratorKind   = "PolicyGenerator"
	policyGenTemplateKind = "PolicyGenTemplate"
)

// generatorSource is a file or folder that a generator lists.
type generatorSource struct {
	path    string
	patches []document.Document
	line    int
}

func generatorSources(d *decoder) (sources []generatorSource) {
	for _, policy := range d.members["policies"].Children() {
		for _, entry := range policy.Child("manifests").Children() {
			source := generatorSource{path: string(entry.Child("path").Scalar()), line: entry.Line("")}
			for _, patch := range entry.Child("patches").Children() {
				source.patches = append(source.patches, patch)
			}
			sources = append(sources, source)
		}
	}
	for _, entry := range d.members["spec"].Child("sourceFiles").Children() {
		name := path.Join("source-crs", string(entry.Child("fileName").Scalar()))
		sources = append(sources, generatorSource{path: name, patches: []document.Document{entry}, line: entry.Line("")})
	}
	return sources
}

// alters reports whether a patch sets more than a status, which only a health check does.
func alters(patch document.Document) bool {
	return patch.Child("spec").JSON != nil || patch.Child("metadata").JSON != nil
}

// noteGenerator reports what reading a generator's sources by themselves misses: its
// patches to operators, and the sources that are not in the folder.
func (s *Set) noteGenerator(ctx context.Context, d *decoder, from origin) {
	var absent []string
	for _, source := range generatorSources(d) {
		var files []string
		if from.folder != nil {
			files = from.folder.under(path.Join(path.Dir(from.inside), source.path))
		}
		declares := func(name string) bool {
			found, err := from.folder.mentions(ctx, name, declaresOperators)
			return found || err != nil || folder.IsKustomization(name)
		}
		switch {
		case files == nil:
			absent = append(absent, text.Clip(source.path, 200))
		case slices.ContainsFunc(source.patches, alters) && slices.ContainsFunc(files, declares):
			s.report(causeGenerator, from.position(source.line), "", fmt.Sprintf("the patch of %s to %s is not applied", d.label(), text.Clip(source.path, 200)))
		}
	}
	if absent != nil {
		s.report(causeGenerator, d.position(from), "", fmt.Sprintf("%s is not checked: it lists files that are not read with it: %s", d.label(), text.List(absent, "and", 2)))
	}
}

// under returns the folder's file of that name, or those beneath it.
func (f *Folder) under(name string) (files []string) {
	for _, file := range f.files {
		if file == name || name == "." || strings.HasPrefix(file, name+"/") {
			files = append(files, file)
		}
	}
	return files
}
