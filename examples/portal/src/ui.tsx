import type { CSSProperties, ReactNode } from "react";
import type { PersonFragment, Priority } from "./generated/graphql";

export const priorities: Priority[] = ["URGENT", "HIGH", "MEDIUM", "LOW", "NONE"];

/** Turns an enum's value, such as IN_USE, into words. */
export const words = (value: string) => value[0] + value.slice(1).toLowerCase().replaceAll("_", " ");

export function Avatar({ person }: { person: PersonFragment }) {
  const hue = [...person.name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  const initials = person.name.split(/\s+/, 2).map((word) => [...word][0]);
  return (
    <span className="avatar" title={person.name} style={{ background: `oklch(55% 0.13 ${hue})` }}>
      {initials.join("")}
    </span>
  );
}

export function Chip({ color, children }: { color?: string | null; children: ReactNode }) {
  return (
    <span className="chip" style={{ "--tint": color } as CSSProperties}>
      {children}
    </span>
  );
}

export function Time({ at }: { at?: string | null }) {
  if (!at) return "Never";
  return <time dateTime={at}>{new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}</time>;
}

export function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children ?? "None"}</dd>
    </>
  );
}

export function Notice({ children }: { children: ReactNode }) {
  return (
    <p className="notice" role="alert">
      {children}
    </p>
  );
}
