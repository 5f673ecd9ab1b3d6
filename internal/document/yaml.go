package document

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

func walkYAML(in *meter, r io.Reader, visit func(Document) error) error {
	input := &yamlInput{lines: bufio.NewReader(r), meter: in}
	dec := yaml.NewDecoder(input)
	c := converter{limits: in.budget.limits}
	for {
		var root yaml.Node
		if err := dec.Decode(&root); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return input.explain(err)
		}
		if len(root.Content) == 0 || root.Content[0].ShortTag() == "!!null" {
			continue
		}
		c.out, c.marks, c.aliased = c.out[:0], c.marks[:0], 0
		if err := c.value(root.Content[0], 1); err != nil {
			return err
		}
		if err := in.budget.spend(c.aliased); err != nil {
			return err
		}
		if err := visit(Document{JSON: c.out, lineAt: c.lineAt}); err != nil {
			return err
		}
	}
}

// converter rewrites a YAML tree as JSON. Going through Go values instead
// would lose positions and the spelling of numbers.
type converter struct {
	limits  Limits
	out     []byte
	marks   []mark
	inAlias int // how many aliases enclose the current node
	aliased int // bytes written, or merged, through aliases
}

// mark says that the JSON from offset on came from line.
type mark struct{ offset, line int }

func (c *converter) lineAt(offset int) int {
	after := sort.Search(len(c.marks), func(i int) bool { return c.marks[i].offset > offset })
	return c.marks[max(after-1, 0)].line
}

// enter accounts for a node that is about to be written.
func (c *converter) enter(n *yaml.Node, depth int) error {
	if c.inAlias > 0 {
		c.aliased += len(n.Value) + len(`"",`)
	} else if len(c.marks) == 0 || c.marks[len(c.marks)-1].line != n.Line {
		c.marks = append(c.marks, mark{len(c.out), n.Line})
	}
	switch {
	case int64(c.aliased) > c.limits.AliasBytes:
		return atLine(n.Line, fmt.Errorf("alias expansion is %w of %d bytes", ErrTooLarge, c.limits.AliasBytes))
	case int64(len(c.out)+len(n.Value)) > c.limits.ObjectBytes:
		return atLine(n.Line, c.limits.objectTooLarge())
	case depth > c.limits.Depth && n.Kind != yaml.ScalarNode:
		return atLine(n.Line, c.limits.tooDeep())
	}
	return nil
}

func (c *converter) value(n *yaml.Node, depth int) error {
	if err := c.enter(n, depth); err != nil {
		return err
	}
	switch n.Kind {
	case yaml.AliasNode:
		c.inAlias++
		defer func() { c.inAlias-- }()
		return c.value(n.Alias, depth)
	case yaml.MappingNode:
		c.out = append(c.out, '{')
		if err := c.members(n, depth, nil); err != nil {
			return err
		}
		c.close('}')
	case yaml.SequenceNode:
		c.out = append(c.out, '[')
		for _, item := range n.Content {
			if err := c.value(item, depth+1); err != nil {
				return err
			}
			c.out = append(c.out, ',')
		}
		c.close(']')
	default:
		c.scalar(n)
	}
	return nil
}

func (c *converter) close(bracket byte) {
	c.out = append(bytes.TrimSuffix(c.out, []byte(",")), bracket)
}

// members writes a mapping's own pairs and then those it merges in with "<<".
// Keys in taken were written by a mapping that overrides this one.
func (c *converter) members(n *yaml.Node, depth int, taken map[string]bool) error {
	var merged []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if err := c.enter(key, depth); err != nil {
			return err
		}
		switch {
		case key.Kind == yaml.MappingNode:
			return atLine(key.Line, errTemplate)
		case key.Kind != yaml.ScalarNode:
			return atLine(key.Line, errors.New("a key must be a string, not a list"))
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case !taken[key.Value]:
			c.quote(key.Value)
			c.out = append(c.out, ':')
			if err := c.value(value, depth+1); err != nil {
				return err
			}
			c.out = append(c.out, ',')
		}
	}
	if taken == nil && merged == nil {
		return nil
	}
	if taken == nil {
		taken = map[string]bool{}
	}
	for i := 0; i < len(n.Content); i += 2 {
		taken[n.Content[i].Value] = true
	}
	return c.merge(merged, depth, taken)
}

func (c *converter) merge(sources []*yaml.Node, depth int, taken map[string]bool) error {
	c.inAlias++
	defer func() { c.inAlias-- }()
	for _, source := range sources {
		if source.Kind == yaml.AliasNode {
			source = source.Alias
		}
		if source.Kind != yaml.MappingNode {
			return atLine(source.Line, errors.New(`"<<" can merge only mappings`))
		}
		if err := c.enter(source, depth+1); err != nil {
			return err
		}
		if err := c.members(source, depth+1, taken); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) scalar(n *yaml.Node) {
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		c.out = append(c.out, "null"...)
	case tag == "!!bool" && (strings.EqualFold(n.Value, "true") || strings.EqualFold(n.Value, "false")):
		c.out = append(c.out, strings.ToLower(n.Value)...)
	case (tag == "!!int" || tag == "!!float") && jsontext.Value(n.Value).Kind() == '0' && jsontext.Value(n.Value).IsValid():
		c.out = append(c.out, n.Value...)
	default:
		c.quote(n.Value)
	}
}

func (c *converter) quote(s string) {
	c.out, _ = jsontext.AppendQuote(c.out, s) // its one error reports UTF-8 that it repaired
}
