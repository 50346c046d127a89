-- A canonical id, and then the ids that are merged into it, within the reading's scopes or else these.
-- They are sorted, since the first that has a name gives it to the entity.
create or replace function ledger_data.members(r ledger_data.reading, p_canonical_id text, p_scopes text[] default null)
returns table (id text)
language sql stable as $$
    select p_canonical_id
    union all
    select merged.id from (
        select (select s.scopes from ledger_data.stored_canonical(r, coalesce(p_scopes, r.scopes), p_canonical_id) s) as scopes
        where r.merges_no is not null
        offset 0
    ) own, lateral (
        select entity_id from ledger_data.cluster_members
        where tenant_id = r.tenant_id and canonical_id = p_canonical_id and scopes = own.scopes and merge_no <= r.merges_no
        union all
        select replayed.entity_id from ledger_data.was_merged(r, coalesce(p_scopes, r.scopes), p_canonical_id) m,
            ledger_data.replay_merges(r, coalesce(p_scopes, r.scopes), array[m.id]) replayed
        where own.scopes is null and replayed.canonical_id = p_canonical_id
        order by 1
    ) merged (id)
    where merged.id <> p_canonical_id
$$;
