package worker

import "github.com/valuesls/valuesls/analysis/internal/values"

// A packedValue carries a value through gob, which cannot hold nil in an interface, and is quick
// only with lists of one type. JSON would lose the difference between float64 and int64.
type packedValue struct {
	Tags    []byte // one for each value, parents first
	Lengths []int  // of the maps and lists
	Texts   []string
	Floats  []float64
	Others  []any
}

const (
	nullTag byte = iota
	falseTag
	trueTag
	textTag
	floatTag
	listTag
	mapTag
	otherTag
)

func pack(v any) (p packedValue) {
	p.add(v)
	return p
}

func (p *packedValue) add(v any) {
	switch v := v.(type) {
	case nil:
		p.Tags = append(p.Tags, nullTag)
	case bool:
		tag := falseTag
		if v {
			tag = trueTag
		}
		p.Tags = append(p.Tags, tag)
	case string:
		p.Tags, p.Texts = append(p.Tags, textTag), append(p.Texts, v)
	case float64:
		p.Tags, p.Floats = append(p.Tags, floatTag), append(p.Floats, v)
	case []any:
		p.Tags, p.Lengths = append(p.Tags, listTag), append(p.Lengths, len(v))
		for _, item := range v {
			p.add(item)
		}
	case values.Map:
		p.Tags, p.Lengths = append(p.Tags, mapTag), append(p.Lengths, len(v))
		for key, item := range v {
			p.Texts = append(p.Texts, key)
			p.add(item)
		}
	default:
		p.Tags, p.Others = append(p.Tags, otherTag), append(p.Others, v)
	}
}

// unpack takes out the first value. It returns nil if there is none.
func (p *packedValue) unpack() any {
	if len(p.Tags) == 0 {
		return nil
	}
	switch tag := shift(&p.Tags); tag {
	case falseTag, trueTag:
		return tag == trueTag
	case textTag:
		return shift(&p.Texts)
	case floatTag:
		return shift(&p.Floats)
	case listTag:
		list := make([]any, shift(&p.Lengths))
		for i := range list {
			list[i] = p.unpack()
		}
		return list
	case mapTag:
		length := shift(&p.Lengths)
		table := make(values.Map, length)
		for range length {
			key := shift(&p.Texts)
			table[key] = p.unpack()
		}
		return table
	case otherTag:
		return shift(&p.Others)
	}
	return nil
}

// shift removes the first item of a list, and returns it.
func shift[T any](list *[]T) (first T) {
	first, *list = (*list)[0], (*list)[1:]
	return first
}
