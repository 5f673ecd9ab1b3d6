package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// sourceAnnotation follows an object through kustomize, whose patches keep those with this prefix.
const sourceAnnotation = "internal.config.kubernetes.io/bulkhead-source"

// source is an object as its file has it.
type source struct {
	at           catalog.Position
	name, choice string
}

// choiceOf returns the channel or version that an object asks for.
func choiceOf(object document.Document) string {
	spec := object.Child("spec")
	catalog := spec.Child("source", "catalog")
	return string(cmp.Or(spec.Child("channel").Scalar(), catalog.Child("version").Scalar(), catalog.Child("channels", "0").Scalar()))
}

// prepare checks a file against the limits and, if its objects are about operators, annotates them.
func (l *loader) prepare(f *file) error {
	if !f.isResource {
		if err := l.checkLimits(f.text); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		f.served = f.text
		return nil
	}
	var annotated []byte
	var add func(document.Document) error
	add = func(doc document.Document) error {
		if items := doc.Child("items"); strings.HasSuffix(string(doc.Child("kind").Scalar()), "List") && items.JSON != nil {
			for _, item := range items.Children() {
				if err := add(item); err != nil {
					return err
				}
			}
			return nil
		}
		if f.objects++; !f.aboutOperators {
			return nil
		}
		object, err := setMember(doc.JSON, strconv.Itoa(len(l.sources)), "metadata", "annotations", sourceAnnotation)
		if err != nil {
			return doc.Explain("", err)
		}
		l.sources = append(l.sources, source{catalog.Position{File: f.name, Line: doc.Line("")}, string(doc.Child("metadata", "name").Scalar()), choiceOf(doc)})
		annotated = append(append(annotated, object...), "\n---\n"...)
		return nil
	}
	f.objects = 0
	if err := document.Each(f.text, l.streamLimits(), add); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	if f.served = f.text; f.aboutOperators {
		f.served = annotated
	}
	return nil
}

// setMember leaves the other members as they are spelt. It refuses a repeated name, as kustomize does.
func setMember(object jsontext.Value, value string, path ...string) (jsontext.Value, error) {
	if len(path) == 0 {
		return json.Marshal(value)
	}
	var members map[string]jsontext.Value
	if object != nil {
		if err := json.Unmarshal(object, &members); err != nil {
			return nil, err
		}
	}
	if members == nil {
		members = map[string]jsontext.Value{}
	}
	var err error
	if members[path[0]], err = setMember(members[path[0]], value, path[1:]...); err != nil {
		return nil, err
	}
	return json.Marshal(members, json.Deterministic(true))
}

// collect reads what a kustomization has rendered from the files, each object at its source.
func (l *loader) collect(ctx context.Context, o overlay, k *kustomization, files []*file, rendered resmap.ResMap) error {
	for _, resource := range rendered.Resources() {
		from := source{at: k.at}
		if i, err := strconv.Atoi(resource.GetAnnotations()[sourceAnnotation]); err == nil && i >= 0 && i < len(l.sources) {
			from = l.sources[i]
		}
		if err := cmp.Or(resource.PipeE(yaml.ClearAnnotation(sourceAnnotation)), yaml.ClearEmptyAnnotations(&resource.RNode)); err != nil {
			return err
		}
		canonical, err := resource.MarshalJSON()
		if err != nil {
			return fmt.Errorf("%s: %w", from.at, err)
		}
		o.digests[objectID{resource.GetGvk().Group, resource.GetKind(), resource.GetNamespace(), resource.GetName()}] = sha256.Sum256(canonical)
		if !mentionsOperators(canonical) {
			continue
		}
		// Unlike its JSON, its YAML keeps the spelling of a number such as 4.10.
		spelt, err := resource.RNode.String()
		if err != nil {
			return err
		}
		object := kube.Rendered{Text: []byte("---\n" + spelt), Source: from.at}
		_ = document.Each(object.Text, l.streamLimits(), func(doc document.Document) error { // ReadRendered reports any fault
			if choice := choiceOf(doc); choice != from.choice {
				object.Patch = findPatch(k, files, from.name, choice)
			}
			return nil
		})
		if err := o.manifests.ReadRendered(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// findPatch returns where a value is given to the named object, or the outermost kustomization if that is unclear.
func findPatch(k *kustomization, files []*file, name, value string) catalog.Position {
	candidates := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.isResource || value == "" || lineOf(f.text, value) == 0 })
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(f *file) bool { return lineOf(f.text, name) == 0 })
	}
	if len(candidates) != 1 {
		return k.at
	}
	at := catalog.Position{File: candidates[0].name}
	if bytes.Count(candidates[0].text, []byte(value)) == 1 {
		at.Line = lineOf(candidates[0].text, value)
	}
	return at
}
