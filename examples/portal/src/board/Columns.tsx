import { DragDropContext, Draggable, Droppable, type DropResult } from "@hello-pangea/dnd";
import { useState } from "react";
import type { CardFragment } from "../generated/graphql";
import { Avatar, Chip, words } from "../ui";
import { accepts, type Board, type Column, cardsOf, type Move } from "./model";

interface Props {
  board: Board;
  pending: Move[];
  onMove(move: Move): void;
  onLoadMore(column: Column): void;
  onOpen(issueId: string): void;
}

export function Columns({ board, pending, onMove, onLoadMore, onOpen }: Props) {
  const current = board.columns.map((column) => ({ column, cards: cardsOf(board, column, pending) }));
  // The board holds still under a drag, and catches up at the drop.
  const [drag, setDrag] = useState<{ lanes: typeof current; card?: CardFragment | null }>();
  const lanes = drag?.lanes ?? current;

  function drop({ draggableId: id, source, destination }: DropResult) {
    setDrag(undefined);
    const lane = lanes.find(({ column }) => column.id === destination?.droppableId);
    if (!destination || !lane) return;
    if (source.droppableId === destination.droppableId && source.index === destination.index) return;

    const others = lane.cards.filter((card) => card.id !== id);
    const [afterId, beforeId] = [others[destination.index - 1]?.id, others[destination.index]?.id];
    onMove({ id, columnId: lane.column.id, afterId, beforeId });
  }

  return (
    <DragDropContext
      onBeforeCapture={({ draggableId }) => setDrag({ lanes: current, card: board.cards.get(draggableId) })}
      onDragEnd={drop}
    >
      <div className="columns">
        {lanes.map(({ column, cards }) => (
          <section
            key={column.id}
            className="column"
            aria-label={column.name}
            data-accepts={drag?.card && accepts(column, drag.card)}
          >
            <h2 data-category={column.primaryStatus.category}>
              {column.name}
              <span className="count" data-over={column.count > (column.wipLimit ?? Infinity)}>
                {column.count}
                {column.wipLimit !== null && ` / ${column.wipLimit}`}
              </span>
            </h2>
            <Droppable droppableId={column.id}>
              {({ innerRef, droppableProps, placeholder }) => (
                <div className="cards" ref={innerRef} {...droppableProps}>
                  {cards.map((card, index) => (
                    <Card key={card.id} card={card} index={index} column={column} onOpen={onOpen} />
                  ))}
                  {placeholder}
                  {column.more && (
                    <button type="button" className="more" onClick={() => onLoadMore(column)}>
                      Load more
                    </button>
                  )}
                </div>
              )}
            </Droppable>
          </section>
        ))}
      </div>
    </DragDropContext>
  );
}

function Card({
  card,
  index,
  column,
  onOpen,
}: { card: CardFragment; index: number; column: Column } & Pick<Props, "onOpen">) {
  return (
    <Draggable draggableId={card.id} index={index}>
      {({ innerRef, draggableProps, dragHandleProps }, { isDragging }) => (
        <article
          className="card"
          data-key={card.key}
          data-dragging={isDragging}
          ref={innerRef}
          {...draggableProps}
          {...dragHandleProps}
          onClick={() => onOpen(card.id)}
          onKeyDown={({ key }) => key === "Enter" && !isDragging && onOpen(card.id)}
        >
          <header>
            <span className="type" data-type={card.type.name}>
              {card.type.name}
            </span>
            {card.key}
            <span className="end">{card.assignee && <Avatar person={card.assignee} />}</span>
          </header>
          <h3>{card.title}</h3>
          <footer>
            {card.priority !== "NONE" && (
              <span className="chip" data-priority={card.priority}>
                {words(card.priority)}
              </span>
            )}
            {card.status.id !== column.primaryStatus.id && <Chip>{card.status.name}</Chip>}
            {card.labels.map(({ id, name, color }) => (
              <Chip key={id} color={color}>
                {name}
              </Chip>
            ))}
            {card.estimate !== null && <span className="end">{card.estimate} pt</span>}
          </footer>
        </article>
      )}
    </Draggable>
  );
}
