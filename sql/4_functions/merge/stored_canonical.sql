-- No row unless cluster_members has the answer for this reading and these scopes.
create or replace function ledger_data.stored_canonical(r ledger_data.reading, p_scopes text[], p_entity_id text)
returns table (id text)
language sql stable as $$
    select canonical_id from ledger_data.cluster_members
    where tenant_id = r.tenant_id and entity_id = p_entity_id and scopes <@ p_scopes and merge_no <= r.merges_no
        and r.undone_merges is null
$$;
