// Only the rows in sight are in the document, so its cost does not depend on their number.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatSize, formatTime } from "../format";
import { hasFailed, state, update, type Row } from "../store";
import { Menu } from "../widgets";
import { actionsFor } from "./actions";

/** As in the style sheet. The heading is one row too. */
const ROW_HEIGHT = 24;
const SPARE_ROWS = 12;
const COLUMNS = ["#", "Method", "Host", "Path", "App", "Status", "Size", "Time"];

/** From nothing at 1 ms to full at 30 s. */
const barWidth = (ms: number): string => `${Math.min(100, Math.max(3, (100 * Math.log(ms)) / Math.log(30_000)))}%`;

function RequestRow({ row, index, accused }: { row: Row; index: number; accused: boolean }): VNode {
  const failed = hasFailed(row);
  const note = row.failure ?? (row.fault === `Answered ${row.status}` ? null : row.fault);
  return (
    <div
      id={`request-${row.number}`}
      role="row"
      class="row"
      data-number={row.number}
      aria-rowindex={index + 2}
      aria-selected={row.number === state.request}
    >
      <span role="gridcell" class="dim">
        {row.number}
      </span>
      <span role="gridcell">{row.method}</span>
      <span role="gridcell">{row.host}</span>
      <span role="gridcell" class="path" title={note ?? row.path}>
        <span>{row.path}</span>
        {row.operations.length > 0 && <b>{row.operations.join(", ")}</b>}
        {row.scenario !== null && <span class="tag bad">Failure Scenario</span>}
        {row.rules.length > 0 && <span class="tag">Rule</span>}
        {accused && <span class="tag warning">Finding</span>}
        {note !== null && <i class="bad">{note}</i>}
      </span>
      <span role="gridcell" class="dim">
        {row.app}
      </span>
      <span role="gridcell" class={failed ? "bad" : ""}>
        {row.status ?? (row.in_flight ? "…" : "failed")}
      </span>
      <span role="gridcell" class="dim">
        {formatSize(row.size)}
      </span>
      <span role="gridcell" class="timing">
        <i class={failed ? "bad" : ""} style={{ width: barWidth(row.duration_ms) }} />
        {formatTime(row.duration_ms)}
      </span>
    </div>
  );
}

export function RequestList({ rows, accused }: { rows: Row[]; accused: Set<number> }): VNode {
  const box = useRef<HTMLDivElement>(null);
  /** It keeps to the newest row if it was at the end, and else to the row that was at the top. */
  const anchor = useRef({ following: true, number: 0, index: 0 });
  const [top, setTop] = useState(0);
  const [menu, setMenu] = useState<{ x: number; y: number; number: number } | null>(null);
  const selected = rows.findIndex((row) => row.number === state.request);

  const onScroll = (): void => {
    if (!box.current) return;
    const { scrollTop, scrollHeight, clientHeight } = box.current;
    const index = Math.floor(scrollTop / ROW_HEIGHT);
    anchor.current = {
      following: scrollHeight - scrollTop - clientHeight < ROW_HEIGHT / 2,
      number: rows[index]?.number ?? 0,
      index,
    };
    setTop(index);
  };
  useLayoutEffect(() => {
    if (!box.current) return;
    const { following, number, index } = anchor.current;
    const moved =
      Math.max(
        0,
        rows.findIndex((row) => row.number >= number),
      ) - index;
    if (following && state.request === null) box.current.scrollTop = box.current.scrollHeight;
    else if (moved !== 0) box.current.scrollTop += moved * ROW_HEIGHT;
    onScroll();
  }, [rows]);
  useLayoutEffect(() => {
    if (!box.current || selected < 0) return;
    box.current.scrollTop = Math.min(
      selected * ROW_HEIGHT,
      Math.max(box.current.scrollTop, (selected + 2) * ROW_HEIGHT - box.current.clientHeight),
    );
    if (document.activeElement === document.body) box.current.focus();
    onScroll();
  }, [state.request]);

  const pick = (event: MouseEvent): number | null => {
    const number =
      Number((event.target as Element).closest<HTMLElement>("[data-number]")?.dataset.number) || state.request;
    update({ request: number });
    return number;
  };
  const onContextMenu = (event: MouseEvent): void => {
    const number = pick(event);
    if (number === null) return;
    event.preventDefault();
    setMenu({ x: event.clientX, y: event.clientY, number });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, End: rows.length, Home: -rows.length }[
      event.key
    ];
    const action =
      state.request === null ? undefined : actionsFor(state.request).find(([, , key]) => key === event.key);
    if (step)
      update({
        request:
          rows[Math.min(rows.length - 1, Math.max(0, (selected < 0 ? top - 1 : selected) + step))]?.number ?? null,
      });
    else if (event.key === "Escape") update({ request: null });
    else if (action) action[1]();
    else return;
    event.preventDefault();
  };

  const first = Math.max(0, Math.min(top, rows.length - 1) - SPARE_ROWS);
  const visible = rows.slice(first, first + Math.ceil(screen.height / ROW_HEIGHT) + 2 * SPARE_ROWS);
  return (
    <>
      <div
        ref={box}
        class="requests"
        role="grid"
        aria-label="Requests"
        aria-rowcount={rows.length + 1}
        aria-activedescendant={selected < 0 ? undefined : `request-${state.request}`}
        tabIndex={0}
        onScroll={onScroll}
        onClick={pick}
        onContextMenu={onContextMenu}
        onKeyDown={onKeyDown}
      >
        <div role="row" class="row heading">
          {COLUMNS.map((name) => (
            <span role="columnheader">{name}</span>
          ))}
        </div>
        <div role="rowgroup" style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
          {visible.map((row, offset) => (
            <RequestRow key={row.number} row={row} index={first + offset} accused={accused.has(row.number)} />
          ))}
        </div>
        {rows.length === 0 && <p class="empty dim">No request matches the filter.</p>}
      </div>
      {menu && <Menu label="Request" at={menu} items={actionsFor(menu.number)} close={() => setMenu(null)} />}
    </>
  );
}
