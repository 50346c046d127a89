-- Rule 2, as a search that `stop_runs` can do in about linear time. Each way in which one run can stop another is a
-- lane. A firm run stands in its lanes at its start, with a height. Each run also looks along some lanes, from some
-- time on, for runs of another side that are at least as high as its own bar. Those stop it.
-- The last three arguments leave out lanes that would be empty: has its value rivals, denials, or implied denials?
create or replace function ledger_data.lanes(
    k ledger_data.known_claim, p_is_firm boolean, p_has_rivals boolean, p_is_denied boolean, p_is_closed boolean
) returns table (lane text, is_looking boolean, at timestamptz, height timestamptz, until timestamptz, cause text)
language sql stable as $$
    select concat_ws(' ', family, name, case when cause = 'own word' or name = 'undated end' then k.source_id end),
        is_looking, coalesce(at, '-infinity'), coalesce(height, '-infinity'),
        coalesce(
            case when is_looking and name = 'open' then t.start_at when is_looking or cause = 'own word' then t.counts_to end,
            'infinity'
        ),
        cause
    from ledger_data.timing(k) t,
        lateral (
            select interval '1 microsecond' as tick, k.stance = 'implied' as is_implied, k.valid_from is not null as is_dated,
                k.valid_to is null as is_open, k.valid_to is null and not k.is_denial as asserts_open,
                case when k.valid_from_precision in ('year', 'month') then k.valid_from_precision else 'time' end as bare,
                case when k.valid_from_precision in ('year', 'month', 'day') then
                    (k.valid_from at time zone 'UTC' + ('1 ' || k.valid_from_precision)::interval) at time zone 'UTC'
                end as period_end,
                -- What a run stopped before its quote was dropped stays stopped.
                p_is_firm and t.start_at < coalesce(least(k.outdated_at, t.counts_to), 'infinity') as can_stop
            offset 0
        ) c,
        lateral (
            select case when bare = 'time' then t.start_at + tick else period_end end as starts_later,
                -- A sighting later than this outlives the run's news.
                greatest(t.start_at, case when period_end is not null then least(period_end - tick, k.observed_at) end)
                    as news_date,
                greatest(k.observed_at + tick, k.renewed_at) as said_later,
                'same time ' || ledger_data.instant_key(k.observed_at) as same_time
            offset 0
        ) d,
        lateral (
            -- Between claims: rival values, and a value and its denials.
            select family, way.* from (values
                ('rivals', p_has_rivals and not k.is_denial), (k.value_key::text, p_is_denied and not is_implied)
            ) f (family, is_member), (values
                (false, 'news', 'news', is_dated, t.start_at, news_date),
                (false, 'news', 'open news', is_dated and is_open, t.start_at, news_date),
                (true, 'news', case when is_open then 'news' else 'open news' end, true, starts_later, t.stated_seen),

                (false, 'own word', same_time, true, t.start_at, k.observed_at),
                (true, 'own word', same_time, true, starts_later, k.renewed_at),

                -- A run does not start later than one whose bare year or month it starts in.
                (false, 'own word', bare, true, t.start_at, k.observed_at),
                (true, 'own word', 'time', true, t.start_at, said_later),
                (true, 'own word', 'month', true, date_trunc('month', t.start_at, 'UTC'), said_later),
                (true, 'own word', 'year', true, date_trunc('year', t.start_at, 'UTC'), said_later),

                (false, 'own word', 'present', k.stance <> 'began', t.start_at, k.observed_at),
                (true, 'own word', 'present', not is_dated, null, said_later)
            ) way
            where is_member
            union all
            -- Between an implied denial and the open assertions of its value.
            select k.value_key::text, way.* from (values
                (false, 'news', 'end', is_implied, t.start_at, t.start_at),
                (true, 'news', 'end', asserts_open, t.start_at + tick, t.stated_seen),

                (false, 'own word', 'end', is_implied, t.start_at, k.observed_at),
                (true, 'own word', 'end', asserts_open, t.start_at + tick, greatest(k.observed_at, k.renewed_at)),

                (false, 'own word', 'undated end', is_implied and not is_dated, t.start_at, k.observed_at),
                (true, 'own word', 'undated end', asserts_open and not is_dated, null, said_later),
                (true, 'news', 'undated end', asserts_open and not is_dated, t.stated_seen, k.observed_at + tick),

                (false, 'own word', 'open', asserts_open and k.stance <> 'began', t.start_at, k.observed_at),
                (true, 'own word', 'open', is_implied, null, said_later)
            ) way
            where p_is_closed
        ) way (family, is_looking, cause, name, applies, at, height)
    where applies and (is_looking or can_stop)
$$;
