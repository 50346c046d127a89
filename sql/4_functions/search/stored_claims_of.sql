-- A claim for each of an entity's stored facts, at either end, but only p_each for each predicate. The index is read by
-- skipping from one predicate to the next, which keeps a hub as cheap as any other entity.
create or replace function ledger_data.stored_claims_of(r ledger_data.reading, p_entity_id text, p_spellings text[], p_each integer)
returns bigint[]
language plpgsql stable as $$
begin
    return array(
        select f.claim_no from (
            with recursive used (predicate) as (
                select '' collate "default"
                union all
                select (
                    select min(s.predicate) from ledger_data.stored_facts s
                    where s.tenant_id = r.tenant_id and s.subject_id = p_entity_id and s.predicate > used.predicate
                ) from used where used.predicate is not null
            )
            select predicate from used where predicate <> '' and (p_spellings is null or predicate = any(p_spellings))
        ) p, lateral (
            select n.claim_no from ledger_data.numbered_facts(r) n where (n.fact).subject_id = p_entity_id and (n.fact).predicate = p.predicate
            order by n.claim_no limit p_each
        ) f
        union all
        select f.claim_no from (
            with recursive used (predicate) as (
                select '' collate "default"
                union all
                select (
                    select min(s.predicate) from ledger_data.stored_facts s
                    where s.tenant_id = r.tenant_id and s.object_id = p_entity_id and s.predicate > used.predicate
                ) from used where used.predicate is not null
            )
            select predicate from used where predicate <> '' and (p_spellings is null or predicate = any(p_spellings))
        ) p, lateral (
            select n.claim_no from ledger_data.numbered_facts(r) n where (n.fact).object_id = p_entity_id and (n.fact).predicate = p.predicate
            order by n.claim_no limit p_each
        ) f
        limit 300 * p_each
    );
end
$$;
