package gateway

import (
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// shape says how a part of a server's message is masked. Whatever no shape claims is data, so a
// member that a later revision adds is masked too.
type shape uint8

const (
	// data is the user's data. The policy's fields, the detectors and known values all apply.
	data shape = iota
	// prose is text about data, such as a title. Fields do not apply to it.
	prose
	// definition is the protocol's vocabulary, such as a schema. Only detectors run, and only on
	// strings: a person called "object" must not rewrite every tool.
	definition
	// uri is prose that a client may send back.
	uri
	// unknown is a member that is masked as data, key and all.
	unknown
	// dropped is a member that only the gateway may write.
	dropped

	// eachData is an array whose elements are masked as data.
	eachData

	// The other shapes are objects, or arrays of them, whose members memberShape tells apart.
	resultShape
	noticeShape
	resourceShape
	blockShape
	contentsShape
	metaShape
	// hintShape is for annotations and icons.
	hintShape
)

var errUnknownBlock = errors.New("it holds a type of content that the gateway does not know")

// blockDepth splits a list of blocks down to an embedded resource's text in one pass.
const blockDepth = 3

// memberShape is the one table of what each member of a server's message is. A name counts only
// where the protocol has it: a "name" beside a result's content is the server's own, and so is data.
func memberShape(parent shape, name string) shape {
	in := func(shapes ...shape) bool { return slices.Contains(shapes, parent) }
	is := func(names ...string) bool { return slices.Contains(names, name) }
	describesResource := in(blockShape, contentsShape, resourceShape)
	switch {
	case in(metaShape) && is(mcp.MetaKeyServerInfo, mcp.MetaKeySubscriptionID):
		return dropped
	case in(metaShape) && isReserved(name):
		return definition
	case in(metaShape):
		return unknown
	case is("_meta"):
		return metaShape
	case in(resultShape) && is("content"):
		return blockShape
	case in(resultShape) && is("contents"), in(blockShape) && is("resource"):
		return contentsShape
	case in(resultShape) && is("messages", "completion"):
		return resultShape
	case in(resultShape) && is("structuredContent", "values"), in(noticeShape) && is("message", "data"), is("text"):
		return data
	case describesResource && is("uri", "uriTemplate"):
		return uri
	case describesResource && is("name", "title"), in(noticeShape) && is("logger"), in(hintShape) && is("src"), is("description"):
		return prose
	case describesResource && is("annotations", "icons"):
		return hintShape
	case describesResource && is("type", "mimeType", "size"),
		in(hintShape) && is("audience", "priority", "lastModified", "mimeType", "sizes", "theme"),
		in(resultShape) && is("isError", "role", "total", "hasMore"),
		in(noticeShape) && is("level", "progress", "total"):
		return definition
	}
	return unknown
}

// binaryMember returns the member of a block or of a resource's contents that holds base64, if any.
func binaryMember(object *wire.Node, as shape) (member *wire.Node, err error) {
	switch as {
	case contentsShape:
		member = object.Get("blob")
	case blockShape:
		switch object.Get("type").Text() {
		case "image", "audio":
			member = object.Get("data")
		case "text", "resource", "resource_link":
		default:
			return nil, errUnknownBlock
		}
	}
	if !member.Is('"') {
		return nil, nil
	}
	return member, nil
}
