package manifest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/folder"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Folder is a tree of manifests among other files, such as a GitOps repository or a must-gather.
type Folder struct {
	FS fs.FS
	// Name is put before the paths of its files in messages.
	Name string
	// Skip, if set, says which files to leave out, given their paths in FS.
	Skip func(path string) bool

	files    []string // those that are skipped too
	listings []listing
}

// ReadFolder reads the .yaml, .yml and .json files that are not hidden, in lexical order, and
// follows links. Unlike Read, it passes over files about other things, whatever is wrong with them.
func (s *Set) ReadFolder(ctx context.Context, f Folder) error {
	if f.FS == nil {
		return fmt.Errorf("%s: no file system is given", f.Name)
	}
	tree, err := folder.List(ctx, f.FS)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	for _, link := range tree.Broken {
		// A link with no extension may stand for a folder, and so may one named like v4.18.
		if !f.skips(link.Path) && !otherExtension.MatchString(link.Path) {
			s.report(causeLink, catalog.Position{File: f.show(link.Path)}, "", "a link cannot be followed: "+link.Err.Error())
		}
	}
	f.files = tree.Files
	files, passedOver := slices.DeleteFunc(slices.Clone(tree.Files), f.skips), 0
	for _, name := range files {
		before := s.seen()
		if err := s.readFile(ctx, &f, name); err != nil {
			return fmt.Errorf("%s: %w", f.show(name), err)
		}
		if s.seen() == before {
			passedOver++
		}
	}
	s.generate(&f)
	if passedOver > 0 {
		s.report(causeOtherFiles, catalog.Position{File: f.Name}, "", fmt.Sprintf("passed over %d of %d files, which are about other things", passedOver, len(files)))
	}
	return nil
}

func (f *Folder) show(name string) string { return path.Join(f.Name, name) }

func (f *Folder) skips(name string) bool { return f.Skip != nil && f.Skip(name) }

var (
	manifestExtensions = []string{".yaml", ".yml", ".json"}
	templateExtensions = []string{".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl", ".template", ".envsubst", ".erb", ".jsonnet", ".libsonnet"}
	otherExtension     = regexp.MustCompile(`\.(md|adoc|txt|sh|py|go|log|png|svg|pem|crt|key)$`)
)

// operatorWords are those of which every file about operators has one.
var operatorWords = []string{
	v1alpha1.GroupName + "/v1", v1alpha1.GroupName + "/v2", store.ExtensionGroup + "/v1", operatorPolicyKind, "sourceNamespace:",
}

// readableWords are those of which every file with an object that is read, or a near miss, has one.
var readableWords = slices.Concat(operatorWords, kindNames(), patchedFields, []string{
	clusterVersionKind, imageSetKind, policyGeneratorKind, policyGenTemplateKind, `"sourceNamespace"`, "ontainerStatuses", "PodScheduled",
})

func (s *Set) readFile(ctx context.Context, f *Folder, name string) error {
	at, extension := catalog.Position{File: f.show(name)}, strings.ToLower(path.Ext(name))
	unread := document.ErrTemplate
	switch {
	case folder.IsKustomization(name):
		s.report(causeKustomization, at, "", "a kustomization is not rendered")
		return nil
	case slices.Contains(manifestExtensions, extension):
		// Searching is a hundred times as fast as parsing, and most of a must-gather has none of the words.
		if readable, err := f.mentions(ctx, name, anyOf(readableWords...)); !readable {
			return err
		}
		unread = f.withFile(name, func(in io.Reader) error { return s.read(ctx, in, origin{file: at.File, folder: f, inside: name}) })
		if _, cut := errors.AsType[document.ReadError](unread); unread == nil || cut {
			return unread
		}
	case !slices.Contains(templateExtensions, extension):
		return nil
	}
	return s.noteUnparsed(ctx, f, name, unread)
}

var uidLine = regexp.MustCompile(`\buid"?: *["']?\w`)

// noteUnparsed returns the parser's error if the file matters and is no template.
func (s *Set) noteUnparsed(ctx context.Context, f *Folder, name string, unread error) error {
	var declares, generates, aboutOperators, aboutCluster, saved bool
	var namespaces []string
	_, err := f.mentions(ctx, name, func(text []byte) bool {
		declares = declares || declaresOperators(text)
		generates = generates || mentionsAny(text, []string{"kind: " + policyGeneratorKind, "kind: " + policyGenTemplateKind})
		aboutOperators = aboutOperators || mentionsAny(text, operatorWords) || mentionsAny(text, []string{"kind: " + imageSetKind})
		aboutCluster = aboutCluster || mentionsAny(text, []string{"storedVersions", "kind: " + clusterVersionKind})
		saved = saved || uidLine.Match(text)
		namespaces = append(namespaces, soleNamespace(text))
		return false
	})
	switch templated := errors.Is(unread, document.ErrTemplate); {
	case err != nil:
		return err
	case templated && (declares || generates):
		if len(namespaces) > 1 {
			namespaces = []string{""}
		}
		s.report(causeTemplate, catalog.Position{File: f.show(name)}, namespaces[0], "a file about operators is not checked: it is templated")
	case generates, aboutOperators && !templated, saved && (aboutOperators || aboutCluster) && slices.Contains(manifestExtensions, path.Ext(name)):
		return unread
	}
	return nil
}

var (
	kindLine      = regexp.MustCompile(`(?m)^kind: *(\w*)`)
	namespaceLine = regexp.MustCompile(`(?m)^  namespace: *["']?(.*?)["']?\s*$`)
)

// soleNamespace returns the namespace that every object of a template names outright, or "".
func soleNamespace(text []byte) string {
	kinds, namespaces := kindLine.FindAllSubmatch(text, -1), namespaceLine.FindAllSubmatch(text, -1)
	if len(kinds) == 0 || len(kinds) != len(namespaces) {
		return ""
	}
	for i, kind := range kinds {
		if row := rowOf(string(kind[1])); row == nil || !row.Namespaced || !bytes.Equal(namespaces[i][1], namespaces[0][1]) {
			return ""
		}
	}
	if name := string(namespaces[0][1]); validation.IsDNS1123Label(name) == nil {
		return name
	}
	return ""
}

func (f *Folder) withFile(name string, read func(io.Reader) error) error {
	file, err := f.FS.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return read(file)
}

// mentions reports whether some part of the file passes the test. The parts overlap by a few lines.
func (f *Folder) mentions(ctx context.Context, name string, test func(text []byte) bool) (found bool, err error) {
	const window, overlap = 64 << 10, 1 << 10
	err = f.withFile(name, func(in io.Reader) error {
		buffered := bufio.NewReaderSize(document.Text(in), window)
		for ctx.Err() == nil {
			text, err := buffered.Peek(window)
			found = test(text)
			if found || errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			_, _ = buffered.Discard(window - overlap) // peeked, so it cannot fail
		}
		return ctx.Err()
	})
	return found, err
}

func anyOf(words ...string) func([]byte) bool {
	return func(text []byte) bool { return mentionsAny(text, words) }
}

func mentionsAny(text []byte, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}
