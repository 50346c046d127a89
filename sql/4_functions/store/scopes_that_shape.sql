-- The scopes that can change which entity an id stands for, or what that is called, for one who holds p_held.
-- With p_names_only, another description or type is no change. The reading must hold all scopes.
create or replace function ledger_data.scopes_that_shape(r ledger_data.reading, p_entity_id text, p_held text[], p_names_only boolean)
returns setof text[]
language plpgsql stable rows 1 as $$
declare
    v_ids text[] := ledger_data.same_entities(r, array[p_entity_id]);
begin
    if cardinality(v_ids) > 1 then
        return query
        select distinct m.scopes from ledger_data.merge_history(r, r.scopes, v_ids) m where m.stands and not m.scopes <@ p_held;
    end if;
    return query
    with latest as materialized (
        select distinct on (n.entity_id, n.scopes) n.entity_id, n.scopes, n.entry_no, n.record_no, n.name
        from ledger_data.entities n cross join ledger_data.origin_stands(r.tenant_id, n.document_id, n.extractor_version)
        where n.tenant_id = r.tenant_id and n.entity_id = any(v_ids)
        order by n.entity_id, n.scopes, n.entry_no desc, n.record_no desc
    ), own as materialized (
        select * from latest where entity_id = p_entity_id and scopes <@ p_held order by entry_no desc, record_no desc limit 1
    ), overriding as materialized (
        select l.scopes, l.name is distinct from own.name as renames from latest l left join own on true
        where l.entity_id <> p_entity_id or (l.entry_no, l.record_no) > (own.entry_no, own.record_no) is not false
    )
    select scopes from overriding
    where not scopes <@ p_held and (not p_names_only or exists (select from overriding where renames));
end
$$;
