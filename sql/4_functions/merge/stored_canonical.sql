-- No row unless cluster_members has the answer for this reading and these scopes.
create or replace function ledger_data.stored_canonical(r ledger_data.reading, p_scopes text[], p_entity_id text)
returns table (id text, scopes text[])
language sql stable as $$
    select canonical_id, scopes from (
        select canonical_id, scopes, merge_no from ledger_data.cluster_members
        where tenant_id = r.tenant_id and entity_id = p_entity_id and scopes <@ p_scopes
        order by cardinality(scopes) desc
        limit 1
    ) widest
    where merge_no <= r.merges_no
$$;
