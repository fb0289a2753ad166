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

// reset empties the queue, and makes room for vertexCount vertices.
func (q *queue) reset(vertexCount int) {
	q.entries = table.Resize(q.entries, vertexCount)[:0]
	q.slots = table.Resize(q.slots, vertexCount)
}

func (q *queue) first() entry { return q.entries[0] }

func (q *queue) push(vertex int32, rank uint64) {
	q.entries = append(q.entries, entry{})
	q.siftFrom(len(q.entries)-1, entry{rank: rank, vertex: vertex})
}

func (q *queue) update(vertex int32, rank uint64) {
	q.siftFrom(int(q.slots[vertex]), entry{rank: rank, vertex: vertex})
}

func (q *queue) dropFirst() {
	last := q.entries[len(q.entries)-1]
	q.entries = q.entries[:len(q.entries)-1]
	if len(q.entries) > 0 {
		q.siftFrom(0, last)
	}
}

// siftFrom puts an entry into the heap. It starts at a vacant slot, and moves up or down as far as the entry's rank demands.
func (q *queue) siftFrom(slot int, e entry) {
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

// oneIf compiles to code without a branch. A branch that chose between two children would be mispredicted half of the time.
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
