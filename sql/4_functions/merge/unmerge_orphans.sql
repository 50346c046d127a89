-- Takes the ids that are about to be erased out of their clusters. Others that reviewers had joined through one of
-- them stay joined. Needs the `decide` lock.
create or replace function ledger_data.unmerge_orphans(e ledger_data.entry, p_orphans text[]) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(e.tenant_id);
    v_orphan text;
    v_links jsonb;
    v_link record;
    v_first record;
begin
    foreach v_orphan in array array(select m.id from unnest(p_orphans) o, ledger_data.was_merged(r, r.scopes, o) m) loop
        r := ledger_data.whole_reading(e.tenant_id);
        -- First the id that the orphan was merged into, which goes on standing for the others.
        select jsonb_agg(jsonb_build_object(
            'merge_no', merge_no, 'id', case v_orphan when entity_id then other_id else entity_id end, 'scopes', scopes,
            'is_reviewed', decided_by = 'review'
        ) order by entity_id <> v_orphan, merge_no) into v_links
        from ledger_data.merge_history(r, r.scopes, array[v_orphan]) where stands and v_orphan in (entity_id, other_id);
        perform ledger_data.undo_merges(
            e, array(select merge_no from jsonb_to_recordset(v_links) l (merge_no bigint)), 'erased', 'erase'
        );
        select * into v_first from jsonb_to_recordset(v_links) l (id text, scopes text[], is_reviewed boolean) where is_reviewed;
        for v_link in
            select * from jsonb_to_recordset(v_links) l (id text, scopes text[], is_reviewed boolean)
            where is_reviewed and id <> v_first.id
        loop
            perform ledger_data.record_merge(
                e, v_link.scopes || v_first.scopes, v_link.id, v_first.id, 'both were merged with an id that was erased', 'review'
            );
        end loop;
    end loop;
end
$$;
