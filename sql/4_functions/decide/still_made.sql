-- For each of these claims on one document: does this publication of it still make the claim? A table does if it lists
-- the claim or, where it has no list, if it has the row. Prose does only if the sentence around the quote is unchanged, or
-- "approved" would be renewed by "not approved".
create or replace function ledger_data.still_made(p_publication_no bigint, p_claims ledger_data.claims[]) returns boolean[]
language plpgsql stable as $$
declare
    c_reach constant integer := ledger_data.sentence_reach();
    v_tenant text := (p_claims[1]).tenant_id;
    v_revision_no bigint;
    v_length integer;
    v_has_list boolean;
    v_listed jsonb;
    v_ever_listed jsonb;
    v_by_line bytea;
    v_by_paragraph bytea;
    v_answers boolean[];
    c ledger_data.claims;
begin
    select p.revision_no, v.length, p.claim_ids is not null into v_revision_no, v_length, v_has_list
    from ledger_data.publications p, ledger_data.revisions v
    where p.tenant_id = v_tenant and p.record_no = p_publication_no and v.tenant_id = v_tenant and v.record_no = p.revision_no;
    if v_has_list then
        v_listed := ledger_data.listed_claims(p_claims, array[p_publication_no]);
        -- A row that gave both its own id and its own extractor version is known by having been listed.
        if exists (select from unnest(p_claims) where not ledger_data.is_table_row(claim_id, extractor_version)) then
            v_ever_listed := ledger_data.listed_claims(p_claims, ledger_data.lists_to_read(p_claims));
        end if;
    end if;
    foreach c in array p_claims loop
        if v_has_list and (ledger_data.is_table_row(c.claim_id, c.extractor_version) or v_ever_listed ? c.claim_id) then
            v_answers := v_answers || (v_listed ? c.claim_id);
        elsif ledger_data.is_table_row(c.claim_id, c.extractor_version) or c.revision_no = v_revision_no then
            v_answers := v_answers || (ledger_data.find_quote(v_revision_no, c) is not null);
        -- After one edit, most quotes have the same surroundings as far from the start, or from the end, as before.
        elsif exists (
            select from unnest(array[0, v_length - c.revision_length]) shift, lateral (
                select greatest(c.span_start + shift - c_reach, 0) as first, least(c.span_end + shift + c_reach, v_length) as last
            ) w
            where case when w.first < w.last then ledger_data.quote(v_tenant, v_revision_no, w.first, w.last) end = (
                select ledger_data.quote(
                    v_tenant, c.revision_no, greatest(c.span_start - c_reach, 0), least(c.span_end + c_reach, c.revision_length)
                )
            )
        ) then
            v_answers := v_answers || true;
        else
            if v_by_line is null then
                select convert_to(ledger_data.marked_sentences(text, true), 'UTF8'),
                    convert_to(ledger_data.marked_sentences(text, false), 'UTF8')
                into v_by_line, v_by_paragraph
                from ledger_data.quote(v_tenant, v_revision_no, 0, greatest(v_length, 1)) text;
            end if;
            v_answers := v_answers || exists (
                select from ledger_data.wordings(c) w
                where position(convert_to(w.sentence, 'UTF8') in case when w.by_line then v_by_line else v_by_paragraph end) > 0
            );
        end if;
    end loop;
    return v_answers;
end
$$;
