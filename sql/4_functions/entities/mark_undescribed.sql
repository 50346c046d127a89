-- Notes those of these entities that were extracted, and have several descriptions. Needs the `embed` lock.
create or replace function ledger_data.mark_undescribed(p_tenant text, p_entity_ids text[]) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(p_tenant);
begin
    insert into ledger_data.undescribed
    select p_tenant, roots.id
    from (select distinct c.id from unnest(p_entity_ids) given, ledger_data.canonical(r, given) c) roots
    where not exists (select from ledger_data.undescribed where tenant_id = p_tenant and entity_id = roots.id offset 0)
        and (
            select bool_or(extractor_version is not null) and min(description) <> max(description)
            from ledger_data.members(r, roots.id) m,
                lateral (select * from ledger_data.entities where tenant_id = p_tenant and entity_id = m.id offset 0) e
        )
    on conflict do nothing;
end
$$;
