-- Rule 1, for the runs of one fact: finds which are firm, and which their own source took back. It then adds the
-- denials that a valid_to implies, where there is an open assertion for them to be contrary to.
create or replace function ledger_data.take_back(p_runs ledger_data.run[]) returns ledger_data.run[]
language plpgsql stable as $$
begin
    return array(
        with standing as (
            select k as known, k.*, k.reviewed or version.is_enough as is_firm
            from (
                select array_agg(u.known) as claims,
                    ledger_data.support(array_agg(k.witness), array_agg(k.strength)) >= min(k.accept_at) as is_enough
                from unnest(p_runs) u, lateral (select (u.known).*) k
                where k.stands
                group by k.value_key, k.is_denial, k.valid_from, k.valid_to, k.scopes
                offset 0
            ) version, unnest(version.claims) k
        ), compared as (
            -- Each of these pairs is a time and a claim id. If any later end differs, the least or the greatest does.
            select *, min(stated_end) over later as one_end, max(stated_end) over later as other_end,
                max(stated_open) over later as last_open,
                array_agg(known) filter (where is_firm and is_denial) over (partition by value_key, source_id) as denials,
                bool_or(valid_to is null and not is_denial) over (partition by value_key) as is_asserted_open
            from standing, lateral (
                select case when is_firm and valid_to is not null
                        then array[ledger_data.sortable(valid_to), claim_id] collate "C" end as stated_end,
                    case when is_firm and valid_to is null and stance <> 'began'
                        then array[ledger_data.sortable(observed_at), claim_id] collate "C" end as stated_open
            ) e
            window later as (
                partition by value_key, source_id, is_denial, valid_from order by observed_at desc
                groups between unbounded preceding and 1 preceding
            )
        ), judged as materialized (
            select c.known, c.is_firm, c.is_asserted_open and c.valid_to is not null and not c.is_denial as implies,
                case
                    when one_end[1] <> ledger_data.sortable(c.valid_to) then one_end[2]
                    when other_end[1] <> ledger_data.sortable(c.valid_to) then other_end[2]
                    when last_open[1] >= ledger_data.sortable(c.valid_to) then last_open[2]
                end as restated_by,
                case when not c.is_denial and c.valid_from > c.observed_at then (
                    select min(d.claim_id collate "C") from unnest(c.denials) d
                    where d.observed_at > c.observed_at and d.observed_at < c.valid_from
                        and tstzrange(d.valid_from, d.valid_to) @> c.valid_from
                ) end as called_off_by
            from compared c
        )
        select (known, is_firm, case
            when restated_by is not null then array[('(,)', restated_by, 'restated', 'restated')::ledger_data.ending]
            when called_off_by is not null then array[('(,)', called_off_by, 'called off', 'cancelled')::ledger_data.ending]
        end)::ledger_data.run
        from judged
        union all
        select (jsonb_populate_record(known, '{"stance": "implied", "is_denial": true}'), is_firm, null)::ledger_data.run
        from judged where implies and restated_by is null and called_off_by is null
        union all
        select u from unnest(p_runs) u where not (u.known).stands
    );
end
$$;
