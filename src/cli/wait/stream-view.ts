// For pipes: one record for each thing that has changed, as a plain line, JSON or YAML.
import { isStuck, type Part, type Progress, type State, type Verdict } from '../../readiness/verdict.ts';
import { labelOf, type Target } from '../cluster/targets.ts';
import type { DataFormat } from '../output.ts';
import { remedyFor } from '../remedies.ts';
import { escapeControls, printable } from '../terminal.ts';
import { captionOf, describeProgress } from '../tree.ts';
import { toYaml } from '../yaml-output.ts';
import type { Standing, View } from './standing.ts';

/** `status` is about the awaited object, and `part` about one of its cells or Pods. */
type News =
  | {
      type: 'status' | 'part';
      about?: string;
      state: State;
      reason: string;
      message: string;
      progress?: Progress;
      remedy?: string;
    }
  | { type: 'warning'; about?: string; reason?: string; message: string };

export function streamView(write: (text: string) => void, format?: DataFormat): View {
  const told = new Map<Target, Set<string>>();
  return ({ finished, pending, elapsedMs }) => {
    for (const standing of [...finished, ...pending]) {
      const { target } = standing;
      const before = told.get(target);
      const news = new Map(
        newsOf(standing).map((item) => [format ? JSON.stringify(item) : asLine(target, item), item]),
      );
      told.set(target, new Set(news.keys()));
      for (const [key, item] of news) {
        if (before?.has(key)) continue;
        write(
          format
            ? asData(target, item, format)
            : `${(elapsedMs / 1000).toFixed(1).padStart(5)}s ${printable(key)}\n`,
        );
      }
    }
  };
}

function newsOf({ verdict, events }: Standing): News[] {
  return [
    ...(verdict.parts ?? []).flatMap((part) => partNews(part, '')),
    ...events.map((event): News => ({ type: 'warning', ...event })),
    ...(verdict.warnings ?? []).map((message): News => ({ type: 'warning', message })),
    { type: 'status', ...gistOf(verdict), remedy: remedyFor(verdict) },
  ];
}

/** Every cell, and the Pods that are stuck. */
function partNews(part: Part, prefix: string): News[] {
  const about = `${prefix}${part.name}`;
  const own: News[] = part.progress || isStuck(part) ? [{ type: 'part', about, ...gistOf(part) }] : [];
  return [...(part.parts ?? []).flatMap((inner) => partNews(inner, `${about} `)), ...own];
}

const gistOf = ({ state, reason, message, progress }: Verdict): Verdict => ({
  state,
  reason,
  message,
  progress,
});

function asLine(target: Target, news: News): string {
  const subject = new Set([labelOf(target), news.about ?? []].flat());
  const head = [...subject].join(' ');
  if (news.type === 'warning')
    return `${head} warning: ${news.reason ? `${news.reason}: ` : ''}${news.message}`;
  const details = [news.progress && describeProgress(news.progress), captionOf(news), news.remedy];
  return `${head} ${news.state}: ${details.filter(Boolean).join('; ')}`;
}

function asData({ resource, namespace, name }: Target, news: News, format: DataFormat): string {
  const json = JSON.stringify({ time: new Date(), kind: resource.kind, namespace, name, ...news });
  return escapeControls(format === 'json' ? `${json}\n` : `---\n${toYaml(JSON.parse(json))}`);
}
