-- Clears what was made from entity records that are being erased, and queues its remaking from
-- the others. Call it while the records are still there.
create or replace function ledger_data.forget_entities(p_tenant text, p_entity_nos bigint[], p_orphans text[]) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(p_tenant);
    v_going int8multirange := ledger_data.number_set(p_entity_nos);
    v_mentioned text[] := array(
        select distinct entity_id from ledger_data.entities where tenant_id = p_tenant and record_no = any(p_entity_nos)
    );
    -- Those that were merged through an orphan may still belong together.
    v_parted text[] := array(
        select unnest(array[entity_id, other_id]) from ledger_data.merges
        where tenant_id = p_tenant and (entity_id = any(p_orphans) or other_id = any(p_orphans))
    );
    v_record_nos bigint[] := array(
        select record_no from ledger_data.entities where tenant_id = p_tenant and record_no = any(p_entity_nos)
        union
        select record_no from ledger_data.entities where tenant_id = p_tenant and entity_id = any(p_orphans)
    );
    v_renamed text[];
    v_name_nos bigint[];
    v_described text[];
    v_remaining bigint[];
begin
    -- The entities that lose a name or an identifier.
    v_renamed := p_orphans || array(
        select entity_id from (
            select distinct entity_id, name, type, scopes, identifiers from ledger_data.entities
            where tenant_id = p_tenant and record_no = any(p_entity_nos) offset 0
        ) e
        where not exists (
            select from ledger_data.entities
            where tenant_id = p_tenant and entity_id = e.entity_id and not v_going @> record_no
                and (name, type, scopes, identifiers) is not distinct from (e.name, e.type, e.scopes, e.identifiers)
            offset 0
        )
    );
    v_name_nos := array(select name_no from ledger_data.entity_names where tenant_id = p_tenant and entity_id = any(v_renamed));
    perform ledger_data.unfile_names(p_tenant, v_name_nos);
    delete from ledger_data.entity_names where tenant_id = p_tenant and name_no = any(v_name_nos);
    delete from ledger_data.name_vectors
    where tenant_id = p_tenant and name_no = any(v_name_nos)
        and model = any(array(select model from ledger_data.embedders where tenant_id = p_tenant));
    perform ledger_data.forget_vectors(p_tenant, 'name', v_name_nos);
    v_remaining := array(
        select min(record_no) from ledger_data.entities
        where tenant_id = p_tenant and entity_id = any(v_renamed) and not v_going @> record_no
            and entity_id not in (select unnest(p_orphans))
        group by entity_id, name, type, scopes, identifiers, extractor_version is null
    );
    perform ledger_data.enqueue_names(p_tenant, v_remaining);

    delete from ledger_data.merge_verdicts
    where tenant_id = p_tenant and (entity_id = any(v_renamed) or other_id = any(v_renamed));
    v_renamed := ledger_data.same_entities(r, v_renamed || v_parted);
    with dropped as (
        delete from ledger_data.merge_proposals
        where tenant_id = p_tenant and (entity_id = any(v_renamed) or other_id = any(v_renamed))
        returning entity_id, other_id
    )
    select v_parted || array(select unnest(array[entity_id, other_id]) from dropped) into v_parted;
    perform ledger_data.enqueue_resolution(p_tenant, ledger_data.same_entities(r, v_parted));

    with dropped as (
        delete from ledger_data.entity_descriptions
        where tenant_id = p_tenant and (entity_id = any(p_orphans) or source_nos && v_record_nos)
        returning entity_id
    )
    select array(select entity_id from dropped) into v_described;
    perform ledger_data.mark_undescribed(p_tenant, v_mentioned || v_parted || v_described);
    delete from ledger_data.undescribed where tenant_id = p_tenant and entity_id = any(p_orphans);
end
$$;
