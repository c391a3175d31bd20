"""An essential graph that a search edits in place, at a cost that grows with what it touches.

An essential graph is a chain graph: its lines form chordal components, and arrows join those
without a cycle. Directing a component's lines along a lexicographic breadth-first order creates
neither a cycle nor a collider, and gives the nodes of a clique that starts the order no other
parents there. Every move therefore directs a component, changes one arrow, and turns back into
lines the arrows that nothing protects (Hauser and Bühlmann 2012).

`groups` numbers the variables by the interventions that hit them. An arrow between two groups is
always protected, so with a group for each variable the graph is simply a DAG.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import kernel
from ..errors import InputError
from ..graphs.marks import ARROW, NONE, TAIL, arcs_from_marks

# What b is to a, at [a, b]. Numba would compile each kernel anew for every plain Python integer.
APART, PARENT, CHILD, LINE = np.array([0, 1, 2, 4], np.int8)
BACK, ONWARD, ADJACENT = PARENT | LINE, CHILD | LINE, PARENT | CHILD | LINE
MARK_OF = np.array([NONE, TAIL, ARROW, NONE, TAIL], np.int8)

MOST_CLIQUES = 2**16
_TOO_DENSE = (
    f"the undirected edges at one variable form over {MOST_CLIQUES} cliques, too many to try; "
    "search with max_degree or with a larger lambda_"
)


class Chain(NamedTuple):
    """The first `degrees[v]` entries of `adjacent[v]` are v's adjacent nodes, ascending."""

    relations: np.ndarray
    adjacent: np.ndarray
    degrees: np.ndarray
    groups: np.ndarray


def empty_chain(groups: np.ndarray) -> Chain:
    shape = (len(groups), len(groups))
    degrees = np.zeros(len(groups), np.int64)
    return Chain(np.zeros(shape, np.int8), np.zeros(shape, np.int32), degrees, groups)


def chain_of(marks: np.ndarray) -> Chain:
    chain = empty_chain(np.zeros(len(marks), np.int64))
    arcs = arcs_from_marks(marks)
    chain.relations[:] = np.where(arcs & arcs.T, LINE, arcs * CHILD + arcs.T * PARENT)
    chain.adjacent[:] = np.argsort(marks == NONE, axis=1, kind="stable")
    chain.degrees[:] = np.count_nonzero(marks, axis=1)
    return chain


def copy_of(chain: Chain) -> Chain:
    return Chain(*(part.copy() for part in chain))


def marks_of(chain: Chain) -> np.ndarray:
    return MARK_OF.take(chain.relations)


def representative(chain: Chain) -> Chain:
    """The DAG of the class that pcalg picks."""
    dag = chain._replace(relations=chain.relations.copy())
    for node in np.flatnonzero((chain.relations == LINE).any(axis=1)).tolist():
        direct_component(dag, np.array([node]))
    return dag


@kernel
def relatives(chain: Chain, node: int, kinds: np.int8) -> np.ndarray:
    found = np.empty(chain.degrees[node], np.int64)
    count = 0
    for slot in range(len(found)):
        other = chain.adjacent[node, slot]
        if chain.relations[node, other] & kinds:
            found[count] = other
            count += 1
    return found[:count]


@kernel
def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    nodes = np.empty(len(first) + len(second), np.int64)
    for i in range(len(nodes)):
        nodes[i] = first[i] if i < len(first) else second[i - len(first)]
    return nodes


@kernel
def listed(node: int) -> np.ndarray:
    nodes = np.empty(1, np.int64)
    nodes[0] = node
    return nodes


@kernel
def reached(chain: Chain, sources: np.ndarray, kinds: np.int8, avoided: np.ndarray) -> np.ndarray:
    """Which nodes a walk from `sources` can visit, these included."""
    relations, adjacent, degrees, _ = chain
    seen = np.zeros(len(degrees), np.bool_)
    queue = np.empty(len(degrees) + 1, np.int64)
    count = 0
    for node in avoided:
        seen[node] = True
    for node in sources:
        queue[count] = node
        count += not seen[node]
        seen[node] = True
    done = 0
    while done < count:
        node = queue[done]
        done += 1
        for slot in range(degrees[node]):
            # No branch here: the processor could not predict it.
            other = np.uint32(adjacent[node, slot])
            new = (relations[node, other] & kinds != 0) & (not seen[other])
            queue[count] = other
            count += new
            seen[other] |= new
    for node in avoided:
        seen[node] = False
    return seen


@kernel
def lex_bfs(chain: Chain, order: np.ndarray) -> None:
    """Sort nodes, in place, into lexicographic breadth-first order. Ties keep their order."""
    count = len(order)
    starts_cell = np.zeros(count + 1, np.bool_)
    starts_cell[count] = True
    others = np.empty(count, np.int64)
    for i in range(count - 2):
        near, far = i + 1, 0
        for j in range(i + 1, count):
            if chain.relations[order[i], order[j]] == LINE:
                order[near] = order[j]
                near += 1
            else:
                others[far] = order[j]
                far += 1
            if starts_cell[j + 1]:
                starts_cell[near] = True
                for k in range(far):
                    order[near + k] = others[k]
                near, far = j + 1, 0


@kernel
def cliques_among(chain: Chain, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every clique of lines, ending with the empty one, as `members[ends[i]:ends[i + 1]]`."""
    order = joined(nodes, nodes[:0])
    lex_bfs(chain, order)
    count, room = 1, 0
    for i in range(len(order)):
        subsets, size = 1, 1
        for j in range(i):
            if chain.relations[order[i], order[j]] == LINE and subsets <= MOST_CLIQUES:
                subsets, size = 2 * subsets, size + 1
        count, room = count + subsets, room + subsets * size
    if count > MOST_CLIQUES:
        raise InputError(_TOO_DENSE)
    members, ends = np.empty(room, np.int64), np.empty(count + 1, np.int64)
    earlier = np.empty(len(order), np.int64)
    ends[0] = filled = done = 0
    # A node's earlier neighbours form a clique, so each of their subsets makes one with it.
    for i in range(len(order) - 1, -1, -1):
        size = 0
        for j in range(i):
            earlier[size] = order[j]
            size += chain.relations[order[i], order[j]] == LINE
        for subset in range((1 << size) - 1, -1, -1):
            for j in range(size):
                members[filled] = earlier[j]
                filled += subset >> j & 1
            members[filled] = order[i]
            filled, done = filled + 1, done + 1
            ends[done] = filled
    ends[count] = filled
    return members, ends


@kernel
def direct_component(chain: Chain, first: np.ndarray) -> np.ndarray:
    """Direct the lines of the component that holds `first`, starting there. Returns its order."""
    rest = reached(chain, first, LINE, first[:0])
    order = np.empty(len(rest), np.int64)
    count = 0
    for node in first:
        order[count], rest[node] = node, False
        count += 1
    for node in range(len(rest)):
        if rest[node]:
            order[count] = node
            count += 1
    order = order[:count]
    lex_bfs(chain, order)
    for node in order:
        for slot in range(chain.degrees[node]):
            other = chain.adjacent[node, slot]
            if chain.relations[node, other] == LINE:
                chain.relations[node, other], chain.relations[other, node] = CHILD, PARENT
    return order


@kernel
def _is_protected(chain: Chain, tail: int, head: int) -> bool:
    """Whether all DAGs of the class have tail -> head, as far as the edges at its ends show."""
    relations, adjacent, degrees, groups = chain
    if groups[tail] != groups[head]:
        return True
    for slot in range(degrees[tail]):
        other = adjacent[tail, slot]
        if relations[tail, other] == PARENT and relations[head, other] == APART:
            return True
    for slot in range(degrees[head]):
        other = adjacent[head, slot]
        if other == tail or relations[head, other] != PARENT:
            continue
        if not relations[tail, other] & BACK:
            return True
        for earlier in range(slot if relations[tail, other] == LINE else 0):
            rival = adjacent[head, earlier]
            beside = relations[head, rival] == PARENT and relations[tail, rival] == LINE
            if beside and relations[other, rival] == APART:
                return True
    return False


@kernel
def release_arrows(chain: Chain, changed: np.ndarray) -> None:
    """Turn unprotected arrows into lines, working outwards from the nodes that changed."""
    relations, adjacent, degrees, _ = chain
    waiting = np.zeros(len(degrees), np.bool_)
    for node in changed:
        waiting[node] = True
    again = True
    while again:
        again = False
        for node in range(len(degrees)):
            if not waiting[node]:
                continue
            waiting[node] = False
            for slot in range(degrees[node]):
                other: Any = np.int64(adjacent[node, slot])
                tail, head = (node, other) if relations[node, other] == CHILD else (other, node)
                if relations[node, other] != LINE and not _is_protected(chain, tail, head):
                    relations[node, other] = relations[other, node] = LINE
                    waiting[node] = waiting[other] = again = True
