package picture

import "tsthin/internal/table"

// queue is a heap of vertices, the lowest rank first. The rank of a vertex can change while it is queued.
// container/heap would spend most of the pruning in calls through its interface.
type queue struct {
	entries []entry
	slots   []int32 // for each queued vertex: its index in entries
}

type entry struct {
	rank   uint64
	vertex int32
}

// reset empties the queue, and makes room for so many vertices.
func (q *queue) reset(vertices int) {
	q.entries = table.Resize(q.entries, vertices)[:0]
	q.slots = table.Resize(q.slots, vertices)
}

func (q *queue) first() entry { return q.entries[0] }

func (q *queue) push(vertex int32, rank uint64) {
	q.entries = append(q.entries, entry{})
	q.settle(len(q.entries)-1, entry{rank: rank, vertex: vertex})
}

func (q *queue) update(vertex int32, rank uint64) {
	q.settle(int(q.slots[vertex]), entry{rank: rank, vertex: vertex})
}

func (q *queue) dropFirst() {
	last := q.entries[len(q.entries)-1]
	q.entries = q.entries[:len(q.entries)-1]
	if len(q.entries) > 0 {
		q.settle(0, last)
	}
}

// settle puts an entry in a vacant slot, or as far above or below it as its rank demands.
func (q *queue) settle(slot int, e entry) {
	for slot > 0 && e.rank < q.entries[(slot-1)/2].rank {
		q.put(slot, q.entries[(slot-1)/2])
		slot = (slot - 1) / 2
	}
	for child := 2*slot + 1; child < len(q.entries); child = 2*slot + 1 {
		if child+1 < len(q.entries) {
			child += oneIf(q.entries[child+1].rank < q.entries[child].rank)
		}
		if q.entries[child].rank >= e.rank {
			break
		}
		q.put(slot, q.entries[child])
		slot = child
	}
	q.put(slot, e)
}

// oneIf compiles to no branch. One that chose between children would be mispredicted half of the time.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (q *queue) put(slot int, e entry) {
	q.entries[slot] = e
	q.slots[e.vertex] = int32(slot)
}
