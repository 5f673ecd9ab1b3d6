package document

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// converter rewrites a YAML tree as JSON. Going through Go values instead
// would lose positions and the spelling of numbers.
type converter struct {
	source
	limits   Limits
	lineOf   func(parsed int) int // gives a line's number in the stream
	anchored bool                 // some node has an anchor
	inAlias  int                  // how many aliases enclose the current node
	aliased  int                  // bytes written, or merged, through aliases
}

// enter accounts for a node that is about to be written.
func (c *converter) enter(n *yaml.Node, depth int) error {
	line := c.lineOf(n.Line)
	if c.inAlias > 0 {
		c.aliased += len(n.Value) + len(`"",`)
	} else if len(c.marks) == 0 || c.marks[len(c.marks)-1].line != line {
		c.mark(line)
	}
	c.anchored = c.anchored || n.Anchor != ""
	switch {
	case int64(c.aliased) > c.limits.AliasBytes:
		return atLine(line, fmt.Errorf("alias expansion is %w of %d bytes", AliasBytes, c.limits.AliasBytes))
	case int64(len(c.json)+len(n.Value)) > c.limits.ObjectBytes:
		return atLine(line, c.limits.objectTooLarge())
	case depth > c.limits.Depth && n.Kind != yaml.ScalarNode:
		return atLine(line, c.limits.tooDeep())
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
		c.json = append(c.json, '{')
		if err := c.members(n, depth, nil); err != nil {
			return err
		}
		c.close('}')
	case yaml.SequenceNode:
		c.json = append(c.json, '[')
		for _, item := range n.Content {
			if err := c.value(item, depth+1); err != nil {
				return err
			}
			c.json = append(c.json, ',')
		}
		c.close(']')
	default:
		c.scalar(n)
	}
	return nil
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
			return atLine(c.lineOf(key.Line), ErrTemplate)
		case key.Kind != yaml.ScalarNode:
			return atLine(c.lineOf(key.Line), errors.New("a key must be a string, not a list"))
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case !taken[key.Value]:
			c.quote(key.Value)
			c.json = append(c.json, ':')
			if err := c.value(value, depth+1); err != nil {
				return err
			}
			c.json = append(c.json, ',')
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
	for _, from := range sources {
		if from.Kind == yaml.AliasNode {
			from = from.Alias
		}
		if from.Kind != yaml.MappingNode {
			return atLine(c.lineOf(from.Line), errors.New(`"<<" can merge only mappings`))
		}
		if err := c.enter(from, depth+1); err != nil {
			return err
		}
		if err := c.members(from, depth+1, taken); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) scalar(n *yaml.Node) {
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		c.json = append(c.json, "null"...)
	case tag == "!!bool" && (strings.EqualFold(n.Value, "true") || strings.EqualFold(n.Value, "false")):
		c.json = append(c.json, strings.ToLower(n.Value)...)
	case (tag == "!!int" || tag == "!!float") && jsontext.Value(n.Value).Kind() == '0' && jsontext.Value(n.Value).IsValid():
		c.json = append(c.json, n.Value...)
	default:
		c.quote(n.Value)
	}
}

func (c *converter) quote(s string) {
	c.json, _ = jsontext.AppendQuote(c.json, s) // its one error reports UTF-8 that it repaired
}
