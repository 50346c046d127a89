-- All claims of the facts that could be contested: two of the claims stand, they do not simply agree, and not all have
-- ended. Finding those costs far less than judging every fact.
create or replace function ledger_data.disputed_claims(r ledger_data.reading, p_subjects text[], p_spellings text[], p_source text)
returns bigint[]
language plpgsql stable set plan_cache_mode = force_generic_plan set jit = off as $$
begin
    return array(
        select unnest(f.claim_nos)
        from (
            select array_agg(c.record_no) as claim_nos
            from ledger_data.claims_among(r, p_subjects, p_spellings) c
            left join ledger_data.predicate_rules(r, c.predicate) p on true
            left join ledger_data.merged_into(r, c.subject_id) s on true
            left join ledger_data.merged_into(r, c.object_id) o on true
            cross join lateral (
                select case when o.id is null then c.value_key else ledger_data.value_key(o.id, null) end as key
            ) v
            group by coalesce(s.id, c.subject_id) collate "C", coalesce(p.predicate, c.predicate) collate "C",
                case when p.is_single is not true then v.key end
            having count(*) > 1
                and (min(v.key::text) <> max(v.key::text)
                    or bool_or(c.stance = 'denied' or c.valid_to is not null or c.qualifiers is not null))
                and bool_or(c.valid_to is null or c.valid_to > r.valid_at)
                and (p_source is null or bool_or(c.source_id = p_source))
            offset 0
        ) f
        where exists (
            select from unnest(f.claim_nos) n, ledger_data.latest_decision(r.tenant_id, n, null) d
            where d.state in ('accepted', 'outdated')
            offset 1
        )
    );
end
$$;
