package registry

import (
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/bulkhead/bulkhead/catalog"
)

// Field numbers of the API's Bundle and Property.
const (
	fieldProvidedAPIs = 7
	fieldProperties   = 12
	fieldType         = 1
	fieldValue        = 2
)

// row is one message of the bundle list, decoded into memory that the next reuses.
//
// Most of a list is properties, and provided APIs that repeat them. Making an
// object of each would take longer than the server takes to send them.
type row struct {
	// bundle has no Properties, and has ProvidedApis only if there are no properties.
	bundle     api.Bundle
	properties []catalog.Property

	wire, rest []byte
}

// rowCodec decodes a row, and leaves all else to the codec of Protocol Buffers.
type rowCodec struct{ encoding.CodecV2 }

func (c rowCodec) Unmarshal(data mem.BufferSlice, into any) error {
	r, isRow := into.(*row)
	if !isRow {
		return c.CodecV2.Unmarshal(data, into)
	}
	r.wire = slices.Grow(r.wire[:0], data.Len())[:data.Len()]
	data.CopyTo(r.wire)
	return r.decode()
}

func (r *row) decode() error {
	r.properties, r.rest = r.properties[:0], r.rest[:0]
	lastType := ""
	err := eachField(r.wire, func(number protowire.Number, whole, content []byte) error {
		switch {
		case content == nil || number != fieldProperties && number != fieldProvidedAPIs:
			r.rest = append(r.rest, whole...)
		case number == fieldProperties:
			propertyType, value, err := decodeProperty(content)
			if lastType != string(propertyType) { // most repeat the one before
				lastType = string(propertyType)
			}
			r.properties = append(r.properties, catalog.Property{Type: lastType, Value: value})
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(r.properties) == 0 {
		return proto.Unmarshal(r.wire, &r.bundle)
	}
	return proto.Unmarshal(r.rest, &r.bundle)
}

func decodeProperty(wire []byte) (propertyType, value []byte, err error) {
	err = eachField(wire, func(number protowire.Number, _, content []byte) error {
		switch {
		case content == nil:
		case number == fieldType:
			propertyType = content
		case number == fieldValue:
			value = content
		}
		return nil
	})
	return propertyType, value, err
}

// eachField visits a message's fields. Content is nil unless the field is a string or a message.
func eachField(wire []byte, visit func(number protowire.Number, whole, content []byte) error) error {
	for len(wire) > 0 {
		number, wireType, size := protowire.ConsumeField(wire)
		if size < 0 {
			return protowire.ParseError(size)
		}
		var content []byte
		if wireType == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(wire)
			content, _ = protowire.ConsumeBytes(wire[tagSize:])
		}
		if err := visit(number, wire[:size], content); err != nil {
			return err
		}
		wire = wire[size:]
	}
	return nil
}
