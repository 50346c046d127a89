-- The one writer of merges. Facts follow at once, and the workers bring states and views into line.
-- Needs the `decide` lock. To merge, both ids must be canonical.
create or replace function ledger_data.record_merge(
    e ledger_data.entry, p_action text, p_entity_id text, p_other_id text, p_reason text, p_decided_by text
) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.reading_for(e.tenant_id, null);
    v_merge_no bigint;
begin
    insert into ledger_data.merges
    values (e.*, '{}', default, default, p_action, p_entity_id, p_other_id, p_reason, p_decided_by)
    returning record_no into v_merge_no;
    if p_action = 'keep apart' then
        return;
    end if;
    with changed as materialized (
        with recursive climb (entity_id, reached, height) as (
            select id, id, 0 from unnest(ledger_data.same_entities(r, array[p_entity_id])) id
            union all
            select entity_id, p.id, height + 1 from climb, ledger_data.parent(e.tenant_id, reached) p
        )
        select entity_id, reached
        from (select distinct on (entity_id) * from climb order by entity_id, height desc) top,
            ledger_data.canonical(r, top.entity_id) old
        where reached <> old.id
    )
    insert into ledger_data.identities
    select e.*, '{}', nextval('ledger_data.numbers'), gen_random_uuid(), entity_id, reached from changed;
    perform ledger_data.enqueue(e.tenant_id, 'validate', array[v_merge_no]);
    perform ledger_data.enqueue_names(e.tenant_id, array[v_merge_no]);
end
$$;
