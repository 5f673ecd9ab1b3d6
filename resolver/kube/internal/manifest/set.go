// Package manifest reads objects from files and folders, as people and their tools write
// them. A [Set] is what some files say; a [Cluster] is what comes of applying it.
package manifest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Set is the content of some files, which can be applied to any number of clusters.
type Set struct {
	// DefaultNamespace is given to objects that have none. The default is "default".
	DefaultNamespace string
	// Limits bound each stream, and what policies and templates expand to.
	Limits catalog.Limits
	// Findings says what was seen but not read. A caller that renders files may add to it.
	Findings []finding.Finding

	changes          []change
	errors           []*ObjectError
	imageSets        []ImageSet
	openShiftVersion string

	met      int // objects of the kinds that are read, whatever became of them
	expanded expansion
	// hasText and hasKind say that there was some document, and one with a kind.
	hasText, hasKind bool
}

// change is what one document does to a cluster.
type change struct {
	ref    finding.Reference
	object runtime.Object
	// err says why the object is incomplete.
	err error
	// spec is as written, for the kinds that people declare.
	spec jsontext.Value
	// partial says that it is too incomplete to make an object, and can only alter one.
	partial bool
	// defaulted says that a folder's object names no namespace, which a generator may then choose.
	defaulted bool
	at        catalog.Position
	from      origin
}

// method is how an object reaches the cluster.
type method int

const (
	asSaved   method = iota // it may be a manifest, or a copy of the stored object
	asStored                // it replaces the stored object, whatever that was
	applying                // it is sent to the API server, which takes no UID, age or status from it
	replacing               // likewise, and it is taken to be whole even if it lacks what it needs
	merging                 // likewise, but the fields that it leaves out are kept
	removing                // the stored object is deleted if it has these fields
)

// origin says where a document comes from, which decides how it is read.
type origin struct {
	file string
	// folder is set if nobody picked the file, so that it may be about anything. Inside is its path there.
	folder *Folder
	inside string
	// rendered is set for the output of a tool, whose own lines mean nothing.
	rendered *Rendered
	// implied is the type of the items of a typed list.
	implied metav1.TypeMeta
	method  method

	// wrapper is the kind of the innermost policy or template around it, if any.
	wrapper string
	// stored says that the wrapper was read from a cluster, whose own objects say more.
	stored bool
	// remediation is the outermost policy's remediationAction, in lower case.
	remediation string
	// namespace is given to an object that has none, in place of the default.
	namespace string
	// dropNamespace says that the object's own namespace does not count.
	dropNamespace bool
	// homeless names the Subscription of an OperatorPolicy that gives no namespace: see [Cluster.Place].
	homeless string
	// impliesGroup says that the namespace gets an OperatorGroup if it has none.
	impliesGroup bool
}

// lenient reports whether an object that cannot be judged is left out, and not kept as invalid.
func (from origin) lenient() bool {
	return from.folder != nil || from.rendered != nil || from.wrapper != ""
}

func (from origin) position(line int) catalog.Position {
	if from.rendered != nil {
		return from.rendered.Source
	}
	return catalog.Position{File: from.file, Line: line}
}

// Read adds the objects of a JSON or YAML stream: single ones, Lists or typed lists, and
// those inside policies and templates. File names the stream in errors. Read fails only
// if the rest of the stream is lost, to bad syntax or a limit.
func (s *Set) Read(ctx context.Context, file string, in io.Reader) error {
	err := s.read(ctx, in, origin{file: file})
	if err == nil {
		return nil
	}
	if _, cut := errors.AsType[document.ReadError](err); cut || errors.Is(err, document.ErrTooLarge) || errors.Is(err, document.ErrTemplate) {
		return fmt.Errorf("%s: %w", file, err)
	}
	return fmt.Errorf("%s: %w; %s", file, err, wantObjects)
}

const wantObjects = "want only Kubernetes objects, as YAML or JSON text: unpack an archive first, and leave out a shell's prompt and commands"

// Rendered is an object that a tool, such as kustomize, has made of some files.
type Rendered struct {
	// Text is its YAML or JSON.
	Text []byte
	// Source is where a file defines it.
	Source catalog.Position
	// Patch, if set, is where another file changes its channel or version.
	Patch catalog.Position
}

// ReadRendered adds an object as if it stood at its source, in a folder.
func (s *Set) ReadRendered(ctx context.Context, object Rendered) error {
	text := bytes.NewReader(object.Text)
	object.Text = nil
	if err := s.read(ctx, text, origin{file: object.Source.File, rendered: &object}); err != nil {
		return fmt.Errorf("%s: %w", object.Source, err)
	}
	return nil
}

// Len counts what there is to check: the objects of OLM, readable or not, ImageSetConfigurations and the cluster's version.
func (s *Set) Len() int {
	n := len(s.errors) + len(s.imageSets)
	if s.openShiftVersion != "" {
		n++
	}
	for _, c := range s.changes {
		if isOLMs(c.ref.Kind) {
			n++
		}
	}
	return n
}

// IsForeign reports whether it was given documents, of which none is a Kubernetes object.
func (s *Set) IsForeign() bool { return s.hasText && !s.hasKind && s.seen() == 0 }

func (s *Set) read(ctx context.Context, in io.Reader, from origin) error {
	var content head
	earlier := len(s.imageSets)
	offer := func(part document.Document) bool { return s.decodePart(ctx, part, from) }
	err := document.WalkLists(ctx, io.TeeReader(in, &content), document.NewBudget(s.streamLimits()), offer, func(doc document.Document) error {
		s.decode(ctx, doc, from)
		return nil
	})
	if len(s.imageSets) == earlier {
		return err
	}
	if err == nil && content.cut {
		err = fmt.Errorf("a file with an %s may have at most %d bytes: put it in a file of its own", imageSetKind, headBytes)
	}
	s.imageSets[earlier].Text = content.bytes
	if s.imageSets = s.imageSets[:earlier+1]; err != nil {
		s.imageSets = s.imageSets[:earlier]
	}
	return err
}

func (s *Set) streamLimits() document.Limits {
	l := s.Limits.WithDefaults()
	return document.Limits{CatalogBytes: l.CatalogBytes, ObjectBytes: cmp.Or(s.Limits.ObjectBytes, 256<<20), AliasBytes: l.AliasBytes, Depth: l.Depth}
}

// seen grows with each object that is added, noted or rejected.
func (s *Set) seen() int { return s.met + len(s.Findings) + len(s.errors) }
