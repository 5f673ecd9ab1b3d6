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
	// levels are the parts of the generator whose settings hold for it, the innermost first.
	levels []document.Document
}

func (source generatorSource) setting(name string) document.Document {
	for _, level := range source.levels {
		if value := level.Child(name); value.JSON != nil {
			return value
		}
	}
	return document.Document{}
}

// listing is a source whose files are in the folder.
type listing struct {
	generator *decoder
	from      origin
	files     []string
	method    method
	// idle says that its policy changes nothing: it is disabled, or only reports what must not be there.
	idle bool
	// namespaces are for the objects that name none.
	namespaces []string
}

func (source generatorSource) listing(generator *decoder, from origin, files []string) listing {
	l := listing{
		generator: generator, from: from, files: files,
		method: methodOf(source.setting("complianceType")), namespaces: selectedNamespaces(source.setting("namespaceSelector")),
	}
	disabled, _ := source.setting("disabled").Scalar().Bool()
	l.idle = disabled || l.method == removing && !strings.EqualFold(string(source.setting("remediationAction").Scalar()), "enforce")
	return l
}

func generatorSources(d *decoder) (sources []generatorSource) {
	for _, policy := range d.members["policies"].Children() {
		for _, entry := range policy.Child("manifests").Children() {
			source := generatorSource{path: string(entry.Child("path").Scalar()), line: entry.Line(""), levels: []document.Document{entry, policy, d.members["policyDefaults"]}}
			for _, patch := range entry.Child("patches").Children() {
				source.patches = append(source.patches, patch)
			}
			sources = append(sources, source)
		}
	}
	for _, entry := range d.members["spec"].Child("sourceFiles").Children() {
		name := path.Join("source-crs", string(entry.Child("fileName").Scalar()))
		sources = append(sources, generatorSource{path: name, patches: []document.Document{entry}, line: entry.Line(""), levels: []document.Document{entry, d.members["spec"]}})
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
	kept := newDecoder(d.doc.Rewritten(d.doc.JSON.Clone()), from) // listings outlive the stream
	for _, source := range generatorSources(d) {
		var files []string
		if from.folder != nil {
			files = from.folder.under(path.Join(path.Dir(from.inside), source.path))
			from.folder.listings = append(from.folder.listings, source.listing(kept, from, files))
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

// generate makes policies of the objects that the folder's generators list, which were read as plain manifests.
func (s *Set) generate(f *Folder) {
	if f.listings == nil {
		return
	}
	listed := map[string][]change{}
	for _, l := range f.listings {
		for _, file := range l.files {
			listed[file] = nil
		}
	}
	s.changes = slices.DeleteFunc(s.changes, func(c change) bool {
		_, isListed := listed[c.from.inside]
		if isListed = isListed && c.from.folder == f && c.from.wrapper == ""; isListed && isDeclarable(c.ref.Kind) {
			listed[c.from.inside] = append(listed[c.from.inside], c)
		}
		return isListed
	})
	for _, l := range f.listings {
		for _, file := range l.files {
			for _, c := range listed[file] {
				s.generateFrom(l, c)
			}
		}
	}
}

func (s *Set) generateFrom(l listing, c change) {
	if l.idle {
		s.report(causeIdle, c.at, "", label(c.ref.Kind, c.ref.Name)+" is not checked: the policy of "+l.generator.label()+" for it changes nothing")
		return
	}
	c.from.wrapper, c.from.method = configurationPolicyKind, l.method
	c.partial = c.err == nil && isPartial(c.object, c.from)
	namespaces := []string{c.ref.Namespace}
	if c.defaulted && isOLMs(c.ref.Kind) {
		if namespaces = l.namespaces; len(namespaces) == 0 {
			s.report(causeSelector, c.at, "", label(c.ref.Kind, c.ref.Name)+" is not checked: only a cluster can say which namespaces "+l.generator.label()+" selects")
		}
	}
	if s.mayExpand(l.generator, len(namespaces), len(namespaces)*len(c.spec), l.from) {
		for _, namespace := range namespaces {
			s.changes = append(s.changes, c.in(namespace))
		}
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
